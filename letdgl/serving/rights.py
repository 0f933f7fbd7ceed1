"""Who may use the service."""

import base64
import hmac
import ipaddress
import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from letdgl.errors import LetdglError
from letdgl.serving.refusals import Refusal

KEY_VARIABLE = "LETDGL_API_KEY"


@dataclass(frozen=True)
class Rights:
    asking_key: str | None = None
    allows_no_key: bool = False

    @classmethod
    def from_environment(cls, host: str, *, allows_no_key: bool) -> Self:
        key = os.environ.get(KEY_VARIABLE, "").strip() or None
        if not (key or allows_no_key or is_loopback(host)):
            raise LetdglError(
                f"Anyone who reaches {host} could use the service. "
                f"Set {KEY_VARIABLE} to a secret, or add --no-key."
            )
        return cls(key, allows_no_key)

    def check(self, path: str, method: str, headers: Headers) -> None:
        # A browser lets any site post a form here, but JSON only if a proxy in front has agreed to it.
        is_json = headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
        if method == "POST" and not is_json and is_from_another_site(headers):
            raise other_site()
        if holds_key(headers, self.asking_key):
            return
        if self.asking_key:
            raise wrong_key()
        if not self.allows_no_key and not names_loopback(headers):
            raise Refusal(
                403,
                "only_local",
                f"Without {KEY_VARIABLE} or --no-key, only requests to localhost are served.",
            )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def names_loopback(headers: Headers) -> bool:
    """A web page can point a name of its own at 127.0.0.1, and is then of our origin."""
    host = headers.get("host", "")
    return is_loopback(host.rpartition("]")[0].lstrip("[") or host.partition(":")[0])


def is_from_another_site(headers: Headers) -> bool:
    """Browsers set these headers and no page can. Over plain HTTP they may send only Origin."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True


def holds_key(headers: Headers, key: str | None) -> bool:
    return key is not None and hmac.compare_digest(_given_key(headers), os.fsencode(key))


def _given_key(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def wrong_key() -> Refusal:
    return Refusal(401, "wrong_key", "Send the key as `Authorization: Bearer KEY`.")


def other_site() -> Refusal:
    return Refusal(403, "other_site", "A page of another site may not make this request.")
