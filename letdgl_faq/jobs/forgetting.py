"""Deleting the text of every customer's message, in the index and in its service's logs."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from letdgl.errors import LetdglError
from letdgl_faq.index.open_index import Index, checks_between
from letdgl_faq.store.message_log import MessageLog


def cost_of_forgetting(index: Index) -> dict[str, Any]:
    """Counts what would be deleted from the index, and asks the test questions without it."""
    draft = index.draft
    return {
        "logged": int(index.log(()).counts.sum()),
        "decided": len(draft.messages),
        "checks": checks_between(draft, draft.without_texts() if draft.messages else draft),
    }


def forget_in_index(index: Index) -> None:
    """Saving it also clears away what a killed build has left."""
    with index.lock:
        index.draft = index.draft.without_texts()


def forget_in_service(logs: Iterable[MessageLog]) -> Iterator[tuple[str, int]]:
    """Yields each log with how many messages it had. One that fails does not spare the others."""
    faults = []
    for log in logs:
        try:
            with closing(log):
                yield log.name, log.clear()
        except LetdglError as error:
            faults.append(error)
    if faults:
        raise faults[0]
