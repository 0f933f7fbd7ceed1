"""Who may keep the FAQ."""

import os
import secrets
from dataclasses import dataclass, replace
from typing import Self

from starlette.datastructures import Headers

from letdgl.errors import LetdglError
from letdgl.serving import rights
from letdgl.serving.refusals import Refusal

KEEPER_KEY_VARIABLE = "LETDGL_KEEPER_KEY"
_KEEPERS_PATHS = ("/keeper/", "/faq/unanswered")


@dataclass(frozen=True)
class KeeperRights(rights.Rights):
    keeper_key: str | None = None
    is_key_made: bool = False
    has_chat_page: bool = False

    @classmethod
    def from_environment(cls, host: str, *, allows_no_key: bool) -> Self:
        found = super().from_environment(host, allows_no_key=allows_no_key)
        key = os.environ.get(KEEPER_KEY_VARIABLE, "").strip() or None
        if key and key == found.asking_key:
            raise LetdglError(
                f"{KEEPER_KEY_VARIABLE} is the same as {rights.KEY_VARIABLE}, so every chat client could "
                "read the messages and change the FAQ. Give the keeper another key."
            )
        if not key and rights.is_loopback(host):  # a proxy's requests come from loopback too
            return replace(found, keeper_key=secrets.token_urlsafe(24), is_key_made=True)
        return replace(found, keeper_key=key)

    def check(self, path: str, method: str, headers: Headers) -> None:
        if self.has_chat_page and (path == "/chat" or path.startswith("/chat/")):
            return rights.Rights(allows_no_key=True).check(path, method, headers)
        is_keeper = rights.holds_key(headers, self.keeper_key)
        if not path.startswith(_KEEPERS_PATHS):
            asking = rights.Rights(self.keeper_key if is_keeper else self.asking_key, self.allows_no_key)
            return asking.check(path, method, headers)
        if rights.is_from_another_site(headers):
            raise rights.other_site()
        if is_keeper:
            return
        if not self.keeper_key:
            raise Refusal(
                403,
                "keeping_closed",
                f"To read messages or change the FAQ here, start the service with {KEEPER_KEY_VARIABLE} "
                "set to a secret, and send that key.",
            )
        if rights.holds_key(headers, self.asking_key):
            raise Refusal(
                403,
                "asking_key",
                f"This key may only ask questions. For this request, send {KEEPER_KEY_VARIABLE}.",
            )
        raise rights.wrong_key()
