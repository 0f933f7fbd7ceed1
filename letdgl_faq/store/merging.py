"""The one merge, by which a sheet, the page and an undo each change an entry that may have changed since."""

from dataclasses import replace

from letdgl_faq.sheets.entries import FaqEntry

_NOTHING = FaqEntry((), None, {})


def merged(
    base: FaqEntry | None, wanted: FaqEntry | None, current: FaqEntry | None, *, wins: bool
) -> tuple[FaqEntry | None, bool]:
    """Does to `current` what was done to `base` to make it `wanted`. None is an entry that does not exist.

    It also tells whether the two changes clash. Where they do, the wanted one holds only if it `wins`.
    """
    if are_same(base, wanted) or are_same(wanted, current):
        return current, False
    if wanted is None or current is None:
        clashes = not are_same(base, current)
        return wanted if wins or not clashes else current, clashes
    base = base or _NOTHING
    had, wants, has = base.cells, wanted.cells, current.cells
    changed = {name for name in had | wants if had.get(name) != wants.get(name)}
    clashing = {name for name in changed if has.get(name) not in (had.get(name), wants.get(name))}
    taken = changed if wins else changed - clashing
    extra = {name: cell for name, cell in current.extra.items() if name not in taken or name in wanted.extra}
    extra |= {name: cell for name, cell in wanted.extra.items() if name in taken}
    wordings = _merged_wordings(base.wordings, wanted.wordings, current.wordings)
    entry = replace(
        current,
        wordings=wordings or (wanted if wins else current).wordings,
        answer=(wanted if None in taken else current).answer,
        extra=extra,
    )
    return entry, bool(clashing) or not wordings


def are_same(one: FaqEntry | None, other: FaqEntry | None) -> bool:
    return one == other or bool(one and other and (one.wordings, one.cells) == (other.wordings, other.cells))


def _merged_wordings(
    base: tuple[str, ...], wanted: tuple[str, ...], current: tuple[str, ...]
) -> tuple[str, ...]:
    """Each side's additions are kept, and so are each side's removals."""
    had, has = set(base), set(current)
    kept = [each for each in wanted if each in has or each not in had]
    kept += [each for each in current if each not in had]
    keeps_question = wanted[:1] == base[:1] and current[0] in kept
    return tuple(dict.fromkeys([*current[:keeps_question], *kept]))
