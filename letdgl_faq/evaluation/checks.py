"""The keeper's own test questions, which the index stores and asks again after each change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from letdgl_faq.results import Answer
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.sheets.queries import LabelledQuery, right_entries
from letdgl_faq.store.contents import Check


class Outcome(NamedTuple):
    text: str
    is_right: bool  # answered rightly, or rightly not answered
    answered: str | None  # the question of the entry that answered it


def checks_of(queries: Sequence[LabelledQuery], entries: Sequence[FaqEntry]) -> tuple[Check, ...]:
    named = zip(queries, right_entries(queries, entries), strict=True)
    return tuple(Check(query.text, tuple(entries[at].id for at in sorted(own))) for query, own in named)


def outcomes(checks: Sequence[Check], replies: Sequence[Answer]) -> list[Outcome]:
    found = []
    for check, reply in zip(checks, replies, strict=True):
        best = reply["results"][0] if reply["is_match"] else None
        is_right = best["id"] in check.entries if best else not check.entries
        found.append(Outcome(check.text, is_right, best["question"] if best else None))
    return found


def compared(now: Sequence[Outcome], before: Sequence[Outcome] = ()) -> dict[str, Any] | None:
    """Counts the outcomes, and lists those that changed. Gives None if there are no test questions."""
    if not now:
        return None
    changes = {
        name: [
            {"query": new.text, "before": old.answered, "now": new.answered}
            for old, new in zip(before, now, strict=False)
            if is_changed(old, new)
        ]
        for name, is_changed in (("fixed", _is_better), ("broken", lambda old, new: _is_better(new, old)))
    }
    return {"questions": len(now), **_counts(now), "before": _counts(before) if before else None} | changes


def _counts(found: Sequence[Outcome]) -> dict[str, int]:
    wrong = sum(not each.is_right and each.answered is not None for each in found)
    return {"right": sum(each.is_right for each in found), "wrong": wrong}


def _is_better(old: Outcome, new: Outcome) -> bool:
    """No answer is better than a wrong one."""
    return (new.is_right, new.is_right or not new.answered) > (old.is_right, old.is_right or not old.answered)
