"""Who may ask, and who may keep the FAQ."""

import base64
import hmac
import ipaddress
import os
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from letdgl.errors import LetdglError
from letdgl.serving.refusals import Refusal

KEY_VARIABLE = "LETDGL_API_KEY"
KEEPER_KEY_VARIABLE = "LETDGL_KEEPER_KEY"
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


@dataclass(frozen=True)
class Rights:
    asking_key: str | None = None
    keeper_key: str | None = None
    allows_no_key: bool = False
    """Whether anyone who reaches the service may ask. It never lets them keep."""

    @classmethod
    def from_environment(cls, host: str, *, allows_no_key: bool) -> "Rights":
        asking, keeper = (
            os.environ.get(name, "").strip() or None for name in (KEY_VARIABLE, KEEPER_KEY_VARIABLE)
        )
        if asking and asking == keeper:
            raise LetdglError(
                f"{KEEPER_KEY_VARIABLE} is the same as {KEY_VARIABLE}, so every chat client could read the "
                "messages and change the FAQ. Give the keeper another key."
            )
        if not (asking or allows_no_key or is_loopback(host)):
            raise LetdglError(
                f"Anyone who reaches {host} could use the service. "
                f"Set {KEY_VARIABLE} to a secret, or add --no-key."
            )
        return cls(asking, keeper, allows_no_key)

    @property
    def is_keeping_closed(self) -> bool:
        """A service that others are meant to reach is kept only with a key."""
        return not self.keeper_key and bool(self.asking_key or self.allows_no_key)

    def check_asking(self, headers: Headers, method: str) -> None:
        # A browser lets any site post a form here, but JSON only if a proxy in front has agreed to it.
        is_json = headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
        if method == "POST" and not is_json and _is_from_another_site(headers):
            raise _other_site()
        if _holds(headers, self.keeper_key) or _holds(headers, self.asking_key):
            return
        if self.asking_key:
            raise _wrong_key()
        if not self.allows_no_key and not _names_loopback(headers):
            raise Refusal(
                403,
                "only_local",
                f"Without {KEY_VARIABLE} or --no-key, only requests to localhost are served.",
            )

    def check_keeping(self, headers: Headers) -> None:
        if _is_from_another_site(headers):
            raise _other_site()
        if _holds(headers, self.keeper_key):
            return
        if self.keeper_key and _holds(headers, self.asking_key):
            raise Refusal(403, "asking_key", f"This key only asks. The keeper's is {KEEPER_KEY_VARIABLE}.")
        if self.keeper_key:
            raise _wrong_key()
        if self.asking_key and not _holds(headers, self.asking_key):
            raise _wrong_key()
        is_proxied = any(name in headers for name in _PROXY_HEADERS)
        if self.is_keeping_closed or is_proxied or not _names_loopback(headers):
            raise Refusal(
                403,
                "keeping_closed",
                f"To read messages or change the FAQ here, start the service with {KEEPER_KEY_VARIABLE} "
                "set to a secret, and send that key.",
            )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def _names_loopback(headers: Headers) -> bool:
    """A web page can point a name of its own at 127.0.0.1, and is then of our origin."""
    host = headers.get("host", "")
    return is_loopback(host.rpartition("]")[0].lstrip("[") or host.partition(":")[0])


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers set these headers and no page can. Over plain HTTP they may send only Origin."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True


def _holds(headers: Headers, key: str | None) -> bool:
    return key is not None and hmac.compare_digest(_given_key(headers), os.fsencode(key))


def _given_key(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def _wrong_key() -> Refusal:
    return Refusal(401, "wrong_key", "Send the key as `Authorization: Bearer KEY`.")


def _other_site() -> Refusal:
    return Refusal(403, "other_site", "A page of another site may not make this request.")
