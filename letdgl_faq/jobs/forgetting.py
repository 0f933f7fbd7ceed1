"""Deleting the text of every customer's message, in the index and in its service's logs."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from letdgl.errors import LetdglError
from letdgl_faq.index.open_index import Index, checks_between
from letdgl_faq.store.contents import Change
from letdgl_faq.store.history import FORGET, History
from letdgl_faq.store.message_log import MessageLog
from letdgl_faq.store.sheet import OWN, TOPICS


def cost_of_forgetting(index: Index) -> dict[str, Any]:
    """Counts what would be deleted from the index, and asks the test questions without it."""
    draft = index.draft
    return {
        "logged": int(index.log(()).counts.sum()),
        "decided": len(draft.messages),
        "checks": checks_between(draft, draft.without_texts() if draft.messages else draft),
    }


def forget_in_index(index: Index, served: Iterable[str] = ()) -> None:
    """`served` holds the texts of the service's logs. Saving also clears what a killed build has left."""
    with index.lock:
        draft, messages = index.draft, {*map(str.strip, served), *index.log(()).texts}
        gone = _taken_from_messages(draft.history, messages.union(draft.messages.values()))
        history = draft.history.without_wordings(gone.difference(draft.wordings))
        index.draft = replace(draft.without_texts(), history=history)
        index.step = replace(index.step, source=FORGET)


def _taken_from_messages(history: History, messages: Collection[str]) -> set[str]:
    """Finds the wordings that came from a topic or a message, unless the keeper's own sheet has them too."""
    taken, own = set[str](), set[str]()
    for number, step in history.steps.items():
        taken |= _wordings(step.changes).intersection(messages)
        rows = _wordings(step.rows)
        if step.sheet == TOPICS:
            taken |= rows
        elif step.sheet == OWN and number not in history.undone:
            own |= rows
    return taken - own


def _wordings(changes: Iterable[Change]) -> set[str]:
    return {text for each in changes for text in getattr(each.after, "wordings", ())}


def forget_in_service(logs: Iterable[MessageLog], texts: set[str]) -> Iterator[tuple[str, int]]:
    """Yields each log with its count, and adds its `texts`. One that fails does not spare the others."""
    faults = []
    for log in logs:
        try:
            with closing(log):
                texts.update(deleted := log.clear())
                yield log.name, len(deleted)
        except LetdglError as error:
            faults.append(error)
    if faults:
        raise faults[0]
