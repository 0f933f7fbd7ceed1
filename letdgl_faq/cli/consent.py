"""Asking before a change that would take back much, or someone's later work."""

import sys
from collections.abc import Callable
from typing import Annotated, TypeVar

from typer import Option, confirm

from letdgl.errors import LetdglError
from letdgl_faq.faults import NeedsConsent

Result = TypeVar("Result")
Yes = Annotated[bool, Option("--yes", help="Go on without asking.")]


def with_consent(work: Callable[[bool], Result], yes: bool) -> Result:
    """Nothing is locked while it asks, and so the work starts again after a yes."""
    try:
        return work(yes)
    except NeedsConsent as question:
        if not sys.stdin.isatty():
            raise LetdglError(f"{question}\nNothing was changed. To go on, add --yes.") from None
        confirm(f"{question}\nGo on?", abort=True, err=True)
    return work(True)
