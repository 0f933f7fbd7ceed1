"""Adding and removing entries, by the rules that a sheet is read by."""

from collections.abc import Mapping, Sequence

from letdgl.errors import LetdglError
from letdgl.tables.faq import FaqEntry
from letdgl.tables.formats.cells import shorten


def with_entry(
    entries: list[FaqEntry], wordings: Sequence[str], answer: str | None, extra: Mapping[str, str]
) -> list[FaqEntry]:
    """Wordings join the entry that has their answer or, without an answer, their first wording."""
    for index, entry in enumerate(entries):
        if entry.answer == answer if answer else wordings[0] in entry.wordings:
            joined = FaqEntry(
                tuple(dict.fromkeys([*entry.wordings, *wordings])), entry.answer, {**entry.extra, **extra}
            )
            return [*entries[:index], joined, *entries[index + 1 :]]
    return [*entries, FaqEntry(tuple(dict.fromkeys(wordings)), answer, dict(extra))]


def without_entry(entries: list[FaqEntry], name: str) -> list[FaqEntry]:
    named = [index for index, entry in enumerate(entries) if entry.answer == name]
    named = named or [index for index, entry in enumerate(entries) if name in entry.wordings]
    if not named:
        raise LetdglError(f"No entry has {shorten(name)} as its answer or as a wording.")
    if len(named) > 1:
        raise LetdglError(f"{len(named)} entries have the wording {shorten(name)}. Name one by its answer.")
    if len(entries) == 1:
        raise LetdglError("That is the last entry, and an FAQ needs one. Add another first.")
    return [*entries[: named[0]], *entries[named[0] + 1 :]]
