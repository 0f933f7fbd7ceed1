"""The history as a keeper reads it: each step with what it changed, and how the test questions fared."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from letdgl.tables.formats.cells import shorten
from letdgl.text.words.differences import shared_beginning
from letdgl_faq.faults import NeedsConsent
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.store.contents import NOT_COVERED, ORDER, Change

Described = dict[str, Any]
_NAMED = 10
_KINDS = {"entries": "entry", "decisions": "decision", "corrections": "correction", "replies": "reply"}


def steps_of(snapshot: Snapshot, fared: Mapping[int, Any], count: int | None = None) -> list[Described]:
    """Gives the latest first. A build that changed nothing is left out."""
    history = snapshot.history
    numbers = [at for at, step in reversed(history.steps.items()) if step.changes or step.undoes][:count]
    changes = iter(described(snapshot, (each for at in numbers for each in history.steps[at].changes)))
    return [
        {
            "step": at,
            "time": (step := history.steps[at]).time or None,
            "source": step.source,
            "undoes": step.undoes,
            "is_undone": at in history.undone,
            "changes": [next(changes) for _ in step.changes],
            "checks": fared.get(at),
        }
        for at in numbers
    ]


def described(snapshot: Snapshot, changes: Iterable[Change]) -> list[Described]:
    seen = cache(snapshot.history.last_seen)

    def value(part: str, held: Any) -> Any:
        if held is None or part == ORDER:
            return None
        if part == "decisions":
            entry = snapshot.contents.entries.get(held) or (seen().get(held) if held != NOT_COVERED else None)
            return {"id": entry and entry.id, "question": entry and entry.wordings[0]}
        if isinstance(held, FaqEntry):
            return {"wordings": list(held.wordings), "answer": held.answer, "extra": held.extra}
        return len(held) if part == "checks" else list(held[:3]) if part == "corrections" else held

    found = []
    for part, key, before, after, _ in changes:
        action = "added" if before is None else "removed" if after is None else "changed"
        own: Described = {"kind": _KINDS.get(part, part), "action": action}
        if part == "entries":
            own |= {"id": key, "question": (after or before).wordings[0]}
        elif part == "decisions":
            own["message"] = snapshot.messages.get(str(key))
        elif part == "replies":
            own["name"] = key
        found.append(own | {"before": value(part, before), "after": value(part, after)})
    return found


def asking(code: str, question: str, changes: Sequence[Described]) -> NeedsConsent:
    """Gives the question with the first of the changes that it is about."""
    lines = [
        (f"Step {each['step']}: " if "step" in each else "") + sentence(each) for each in changes[:_NAMED]
    ]
    return NeedsConsent(code, "\n".join([question, *lines]), changes=changes[:_NAMED])


def sentence(change: Described) -> str:
    kind, action, before, after = (change[key] for key in ("kind", "action", "before", "after"))
    if kind == "entry":
        what = (
            "; ".join(_edits(before, after)) if action == "changed" else _quoted((after or before)["answer"])
        )
        return f"{action.capitalize()} {_quoted(change['question'])}: {what}"
    if kind == "decision":
        was, now = ((each["question"] or "not covered") if each else "undecided" for each in (before, after))
        message = _quoted(change["message"]) if change["message"] else "a deleted message"
        return f"Decided {message}: {shorten(was)} → {shorten(now)}"
    if kind == "correction":
        return f"{action.capitalize()} the correction {shorten(' '.join(filter(None, after or before)))}"
    if kind == ORDER:
        return "Put the entries into another order"
    named = {"checks": "number of test questions", "reply": f"reply {change.get('name')}"}.get(kind, kind)
    return f"Changed the {named.replace('_', ' ')}: {_arrow(before, after)}"


def _edits(before: Described, after: Described) -> Sequence[str]:
    old, new = before["wordings"], after["wordings"]
    found = [f"question {_arrow(old[0], new[0])}"] * (old[0] != new[0])
    found += [f"+{_quoted(each)}" for each in new[1:] if each not in old]
    found += [f"−{_quoted(each)}" for each in old[1:] if each not in new]
    had, has = ({"answer": each["answer"], **each["extra"]} for each in (before, after))
    found += [
        f"{shorten(name)} {_arrow(had.get(name), has.get(name))}"
        for name in had | has
        if (had.get(name) or "") != (has.get(name) or "")
    ]
    return found or ["the order of its wordings"]


def _arrow(before: Any, after: Any) -> str:
    """Two long texts are shown from just before where they first differ."""
    if isinstance(before, str) and isinstance(after, str) and (start := shared_beginning(before, after)) > 20:
        before, after = "…" + before[start - 8 :], "…" + after[start - 8 :]
    return f"{_quoted(before)} → {_quoted(after)}"


def _quoted(value: Any) -> str:
    if value in (None, ""):
        return "nothing"
    return f"“{shorten(value)}”" if isinstance(value, str) else str(value)
