"""Who may keep the FAQ."""

import os
from dataclasses import dataclass, replace
from typing import Self

from starlette.datastructures import Headers

from letdgl.errors import LetdglError
from letdgl.serving import rights
from letdgl.serving.refusals import Refusal

KEEPER_KEY_VARIABLE = "LETDGL_KEEPER_KEY"
_KEEPERS_PATHS = ("/keeper/", "/faq/unanswered")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


@dataclass(frozen=True)
class KeeperRights(rights.Rights):
    keeper_key: str | None = None

    @classmethod
    def from_environment(cls, host: str, *, allows_no_key: bool) -> Self:
        found = super().from_environment(host, allows_no_key=allows_no_key)
        key = os.environ.get(KEEPER_KEY_VARIABLE, "").strip() or None
        if key and key == found.asking_key:
            raise LetdglError(
                f"{KEEPER_KEY_VARIABLE} is the same as {rights.KEY_VARIABLE}, so every chat client could "
                "read the messages and change the FAQ. Give the keeper another key."
            )
        return replace(found, keeper_key=key)

    @property
    def is_keeping_closed(self) -> bool:
        """A service that others are meant to reach is kept only with a key."""
        return not self.keeper_key and bool(self.asking_key or self.allows_no_key)

    def check(self, path: str, method: str, headers: Headers) -> None:
        is_keeper = rights.holds_key(headers, self.keeper_key)
        if not path.startswith(_KEEPERS_PATHS):
            asking = rights.Rights(self.keeper_key if is_keeper else self.asking_key, self.allows_no_key)
            return asking.check(path, method, headers)
        if rights.is_from_another_site(headers):
            raise rights.other_site()
        if is_keeper:
            return
        may_ask = rights.holds_key(headers, self.asking_key)
        if self.keeper_key and may_ask:
            raise Refusal(403, "asking_key", f"This key only asks. The keeper's is {KEEPER_KEY_VARIABLE}.")
        if self.keeper_key or (self.asking_key and not may_ask):
            raise rights.wrong_key()
        is_proxied = any(name in headers for name in _PROXY_HEADERS)
        if self.is_keeping_closed or is_proxied or not rights.names_loopback(headers):
            raise Refusal(
                403,
                "keeping_closed",
                f"To read messages or change the FAQ here, start the service with {KEEPER_KEY_VARIABLE} "
                "set to a secret, and send that key.",
            )
