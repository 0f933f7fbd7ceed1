"""The keeper's own test questions, which the index stores and asks again after each change."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from letdgl_faq.scoring.answers import answers
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.sheets.queries import LabelledQuery, right_entries
from letdgl_faq.store.contents import Check, Contents, Entry, digest_of


class Outcome(NamedTuple):
    text: str
    is_right: bool  # answered rightly, or rightly not answered
    answered: str | None  # the question of the entry that answered it


def checks_of(queries: Sequence[LabelledQuery], contents: Contents) -> tuple[Check, ...]:
    named = right_entries(queries, contents.public_entries())
    return tuple(
        Check(query.text, tuple(name for index in sorted(own) for name in _names(contents.entries[index])))
        for query, own in zip(queries, named, strict=True)
    )


def outcomes(index: SearchIndex, checks: Sequence[Check], threshold: float) -> list[Outcome]:
    entries_named = defaultdict(set)
    for position, entry in enumerate(index.entries if checks else ()):
        for name in _names(entry):
            entries_named[name].add(position)
    found = []
    replies = answers(index, [check.text for check in checks], threshold=threshold, top=1, reasons=False)
    for check, reply in zip(checks, replies, strict=True):
        best = reply["results"][0] if reply["is_match"] else None
        right = set().union(*(entries_named.get(name, ()) for name in check.names))
        is_right = best["entry"] in right if best else not check.names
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
    wrong = sum(not each.is_right and each.answered is not None for each in now)
    return {"questions": len(now), "right": sum(each.is_right for each in now), "wrong": wrong} | changes


def _is_better(old: Outcome, new: Outcome) -> bool:
    """No answer is better than a wrong one."""
    return (new.is_right, new.is_right or not new.answered) > (old.is_right, old.is_right or not old.answered)


def _names(entry: Entry) -> list[str]:
    return [digest_of(text) for text in (entry.answer, *entry.wordings[:3]) if text]
