"""The errors that the page words in its own language, by their code and details."""

from typing import Any

from letdgl.errors import LetdglError


class Fault(LetdglError):
    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code, self.details = code, details


class Conflict(Fault):
    """The change is sound in itself, and at odds with what the FAQ holds by now."""


class NeedsConsent(Conflict):
    """The change would take back much, or someone's later work. It is made when it is repeated with `yes`."""
