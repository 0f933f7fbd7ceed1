"""What a keeper has told an FAQ, and the changes between two states of it. Nothing is changed in place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from letdgl.tables.corrections import CorrectionRow
from letdgl_faq.sheets.entries import FaqEntry

Entries = dict[str, FaqEntry]
NOT_COVERED = ""
"""It stands in the place of an entry's id, in the decision on a message that the FAQ does not cover."""
ORDER = "order"


class Check(NamedTuple):
    """One of the keeper's test questions, with the ids of its right entries."""

    text: str
    entries: tuple[str, ...]


@dataclass(frozen=True)
class Contents:
    entries: Entries = field(default_factory=dict)
    decisions: dict[str, str] = field(default_factory=dict)
    """Each message's id with its entry's. A decision outlasts its entry, and counts again if that returns."""
    corrections: dict[str, CorrectionRow] = field(default_factory=dict)
    replies: dict[str, str] = field(default_factory=dict)  # the keeper's own words for a chat
    checks: tuple[Check, ...] = ()
    precision_target: float = 0.9
    threshold: float = 0.7  # set by hand; `python -m benchmarks.verdicts` measures its precision

    def with_entries(self, entries: Iterable[FaqEntry]) -> Self:
        """Adds the entries, or replaces those that have their ids."""
        return replace(self, entries=self.entries | {entry.id: entry for entry in entries})

    def with_corrections(self, rows: Iterable[CorrectionRow]) -> Self:
        """A row's place is dropped, as it names the user's file."""
        kept = {"\t".join(filter(None, row[:3])): row._replace(place="a stored correction") for row in rows}
        return replace(self, corrections=kept)

    def with_target(self, target: float) -> Self:
        """Another target than the default moves the threshold's odds by as much as its own have moved."""
        shares = Contents.threshold, min(target, 0.9999), Contents.precision_target
        threshold, wanted, default = (share / (1 - share) for share in shares)
        moved = round(1 / (1 + default / (threshold * wanted)), 6)
        return replace(self, precision_target=target, threshold=moved)


class Change(NamedTuple):
    """`part` is a field of `Contents`, or ORDER. Where that field is a mapping, one `key` of it changes."""

    part: str
    key: str | None
    before: Any  # None for what is added
    after: Any  # None for what is removed
    position: int = 0  # where what is added goes, or where what is removed was

    def inverse(self) -> "Change":
        return self._replace(before=self.after, after=self.before)

    def value_in(self, contents: Contents) -> Any:
        held = list(contents.entries) if self.part == ORDER else getattr(contents, self.part)
        return held if self.key is None else held.get(self.key)  # type: ignore[union-attr]


def changes_between(old: Contents, new: Contents) -> list[Change]:
    found = []
    for part, before in vars(old).items():
        if (after := getattr(new, part)) is before:
            continue
        if not isinstance(before, dict):
            found += [Change(part, None, before, after)] * (before != after)
            continue
        found += [
            Change(part, key, value, after.get(key), at)
            for at, (key, value) in enumerate(before.items())
            if value is not after.get(key) and value != after.get(key)
        ]
        found += [
            Change(part, key, None, after[key], at) for at, key in enumerate(after) if key not in before
        ]
    orders = [[key for key in one.entries if key in other.entries] for one, other in ((old, new), (new, old))]
    return found + [Change(ORDER, None, orders[0], orders[1])] * (orders[0] != orders[1])


def applied(contents: Contents, changes: Sequence[Change]) -> Contents:
    parts = vars(contents) | {each.part: each.after for each in changes if each.key is None}
    order = [key for key in parts.pop(ORDER, ()) if key in contents.entries]
    moved, listed = iter(order), set(order)
    if order:
        keys = (next(moved) if key in listed else key for key in contents.entries)
        parts["entries"] = {key: contents.entries[key] for key in keys}
    for part in {each.part for each in changes if each.key is not None}:
        own = sorted((each for each in changes if each.part == part), key=lambda each: each.position)
        values = parts[part] | {each.key: each.after for each in own}
        kept = [key for key in parts[part] if values[key] is not None]
        for each in own:
            if each.key not in parts[part] and each.after is not None:
                kept.insert(each.position, each.key)
        parts[part] = {key: values[key] for key in kept}
    return Contents(**parts)
