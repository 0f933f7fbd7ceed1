"""A sheet as a set of changes: how it differs from the time before is done to the FAQ as it is now."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from letdgl_faq.sheets.entries import FaqEntry, says_nothing
from letdgl_faq.store.contents import Change, Contents, Entries, changes_between
from letdgl_faq.store.edits import with_id, with_random_id
from letdgl_faq.store.history import History
from letdgl_faq.store.merging import are_same, merged
from letdgl_faq.store.migrations import with_texts
from letdgl_faq.store.sheet import OWN, TOPICS, Sheet


class Import(NamedTuple):
    contents: Contents
    sheet: str
    ids: list[str]  # of the sheet's rows
    rows: list[Change]
    conflicts: list[dict[str, Any]]  # where the FAQ keeps an edit that the sheet contradicts
    edits: int  # the entries that differ from the sheet's


def imported(
    sheet: Sheet,
    contents: Contents,
    history: History,
    *,
    prefers_sheet: bool = False,
    only_adds: bool = False,
) -> Import:
    is_known = sheet.name == TOPICS or sheet.name.partition("-")[0] in history.numbers
    name, current = sheet.name if is_known else OWN, contents.entries
    stored = history.base_of(name, contents)
    base = with_texts(stored, sheet.rows)
    rows = _identified(sheet, base, current, history)
    ids, entries, conflicts = list(rows), dict[str, FaqEntry](), list[dict[str, Any]]()
    if only_adds := only_adds or name == TOPICS:  # it lists only what is new, and so removes nothing
        rows = base | rows
    is_rearranged = not only_adds and ids != list(base)
    for key in {**(rows if is_rearranged else {}), **current, **rows}:
        row = rows.get(key)
        entry = merged(base.get(key), row, current.get(key), wins=prefers_sheet)[0]
        if prefers_sheet and row and (not only_adds or key in ids):
            own = entry or row
            wordings = tuple(dict.fromkeys(row.wordings + own.wordings))
            entry = replace(row, wordings=wordings, extra=own.extra | row.extra)
        if entry:
            entries[key] = current[key] if are_same(entry, current.get(key)) else entry
        if row or key in base:
            conflicts += _conflicts(row, entry)
    # A deletion that was not made is remembered as still to do, so that the sheet can yet be preferred.
    rows |= {key: base[key] for key in base if key in entries and key not in rows}
    edits = sum(not are_same(rows.get(key), entries.get(key)) for key in rows | entries)
    changed = changes_between(Contents(stored), Contents(rows))
    return Import(replace(contents, entries=entries), name, ids, changed, conflicts, edits)


def _conflicts(row: FaqEntry | None, entry: FaqEntry | None) -> Iterator[dict[str, Any]]:
    if (either := entry or row) is None or row == entry:
        return
    named = {"id": either.id, "question": either.wordings[0]}
    if not (row and entry):
        kind = "removed" if row else "missing"
        yield named | {"kind": kind, "sheet": row and row.answer, "index": entry and entry.answer}
        return
    if lost := [each for each in row.wordings if each not in entry.wordings]:
        yield named | {"kind": "wording", "sheet": lost[0], "index": None}
    for name in dict.fromkeys([None, *row.extra]):
        if (theirs := row.cells.get(name)) != (ours := entry.cells.get(name)):
            yield named | {"kind": "column" if name else "answer", "sheet": theirs, "index": ours}


def _identified(sheet: Sheet, base: Entries, current: Entries, history: History) -> Entries:
    """A row is the entry whose id it has. Without one it is the likest that no other row is, or else new."""
    rows, seen = sheet.rows, history.last_seen() | current
    ids: dict[int, str] = {}
    # A row that was copied to make a new entry brings the id along, and the less changed of the two keeps it.
    claims = [
        (_likeness(row, [known]), at, row.id)
        for at, row in enumerate(rows)
        if (known := base.get(row.id) or seen.get(row.id))
    ]
    _assign(claims, ids)
    for pool in (base, current, seen):
        taken = set(ids.values())
        versions = {key: [each, current.get(key, each)] for key, each in pool.items() if key not in taken}
        _assign(_by_wording({at: row for at, row in enumerate(rows) if at not in ids}, versions), ids)
    # An entry whose every wording was rewritten is still known by an answer that only it has.
    ours, theirs = (Counter(each.answer for each in side) for side in (rows, base.values()))
    by_answer = {
        each.answer: key for key, each in base.items() if ours[each.answer] == theirs[each.answer] == 1
    }
    left = [(at, row) for at, row in enumerate(rows) if at not in ids and not says_nothing(row.answer)]
    _assign([((), at, by_answer[row.answer]) for at, row in left if row.answer in by_answer], ids)
    found, taken = dict[str, FaqEntry](), {*seen, *base}
    for at, row in enumerate(rows):
        if at not in ids and (not row.id or row.id in taken):
            row = with_random_id(row) if sheet.name == TOPICS else with_id(row, history.versions[-1], taken)
        taken.add(key := ids.get(at, row.id))
        found[key] = replace(row, id=key)
    return found


def _by_wording(rows: Mapping[int, FaqEntry], versions: Mapping[str, list[FaqEntry]]) -> list[Any]:
    holders = defaultdict(set)
    for key, own in versions.items() if rows else ():
        for text in {text for each in own for text in each.wordings}:
            holders[_plain(text)].add(key)
    if not holders:
        return []
    near = {at: {key for text in row.wordings for key in holders[_plain(text)]} for at, row in rows.items()}
    return [(_likeness(rows[at], versions[key]), at, key) for at, keys in near.items() for key in keys]


def _likeness(row: FaqEntry, versions: Sequence[FaqEntry]) -> tuple[int, ...]:
    """Counts the shared wordings, and then the equal cells, which tell the branches of one question apart."""
    if row in versions:
        return (len(row.wordings) + 1,)
    ours = set(map(_plain, row.wordings))
    return max(
        (len(ours.intersection(map(_plain, each.wordings))), len(row.cells.items() & each.cells.items()))
        for each in versions
    )


def _assign(claims: Sequence[tuple[tuple[int, ...], int, str]], ids: dict[int, str]) -> None:
    taken = set(ids.values())
    in_order = sorted(claims, key=lambda claim: claim[1:])
    for _, at, key in sorted(in_order, key=lambda claim: claim[0], reverse=True):
        if at not in ids and key not in taken:
            ids[at] = key
            taken.add(key)


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
