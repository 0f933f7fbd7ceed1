"""A new sheet with the edits that were made since the last one: a three-way merge."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from letdgl_faq.store.contents import Contents, Entry, Fingerprint, Texts, digest_of, distinct, without


class Conflict(NamedTuple):
    """Where the sheet contradicts an edit."""

    question: str
    kind: str  # a key of `CONFLICTS`


CONFLICTS = {
    "removed": "was removed from the index, and the sheet has it. It stays removed.",
    "wording": "has a wording that was taken from it in the index. It stays without it.",
    "answer": "has another answer in the sheet than the one that it was given in the index, which it keeps.",
    "missing": "is no longer in the sheet, but was edited in the index. It is kept.",
    "decisions": "is no longer in the sheet, so the messages that were decided for it are undecided again.",
}


class Merged(NamedTuple):
    contents: Contents
    edits: int  # the entries that differ from the sheet's, because of an edit
    conflicts: list[Conflict]


def merged(sheet: Contents, held: Contents | None, *, prefers_sheet: bool = False) -> Merged:
    """Merges a sheet into what an index holds. An edit wins over the sheet, unless `prefers_sheet`."""
    held = held or Contents(())
    fingerprints = [entry.fingerprint() for entry in sheet.entries]
    partners = _partners(fingerprints, held)
    entries, removed, conflicts, edits = [], [], [], 0
    for row, (entry, origin) in enumerate(zip(sheet.entries, fingerprints, strict=True)):
        entry, partner = replace(entry, origin=origin), partners.get(row)
        if partner is None or (partner >= len(held.entries) and prefers_sheet):
            entries.append(entry)
            continue
        both, kinds = None, ["removed"]
        if partner < len(held.entries):
            both, kinds = _merged_entry(entry, held.entries[partner], prefers_sheet)
        conflicts += [Conflict(entry.wordings[0], kind) for kind in kinds]
        edits += both is None or both.public() != entry.public()
        if both is None:
            removed.append(origin)
        else:
            entries.append(both)
    for index in sorted(set(range(len(held.entries))) - set(partners.values())):
        entry = held.entries[index]
        if entry.origin is None or (_is_edited(entry) and not prefers_sheet):
            entries.append(replace(entry, origin=None))
            edits += 1
            conflicts += [Conflict(entry.wordings[0], "missing")] * (entry.origin is not None)
        elif entry.messages:
            conflicts.append(Conflict(entry.wordings[0], "decisions"))
    not_covered = distinct([*held.not_covered, *sheet.not_covered])
    contents = replace(held, entries=tuple(entries), not_covered=not_covered, removed=tuple(removed))
    return Merged(_each_message_once(contents, held), edits, conflicts)


def _partners(sheet: Sequence[Fingerprint], held: Contents) -> dict[int, int]:
    """Maps each row of the sheet to its held entry. Removed entries are numbered after the others."""
    known = [(each.fingerprint(), each.origin or each.fingerprint()) for each in held.entries]
    known += [(each, each) for each in held.removed]
    by_wording, by_answer = defaultdict(set), defaultdict(set)
    for index, versions in enumerate(known):
        for version in versions:
            by_answer[version.answer].add(index)
            for wording in version.wordings:
                by_wording[wording].add(index)
    n_with_answer = Counter(row.answer for row in sheet)
    candidates = []
    for row, entry in enumerate(sheet):
        shared = Counter(index for wording in entry.wordings for index in by_wording.get(wording, ()))
        alike = by_answer.get(entry.answer, set()) if entry.answer != digest_of(None) else set()
        # An entry whose every wording was rewritten is still known by an answer that only it has.
        if not shared and len(alike) == 1 == n_with_answer[entry.answer] and min(alike) < len(held.entries):
            shared[min(alike)] = 0
        candidates += [(index in alike and count > 0, count, index, row) for index, count in shared.items()]
    partners: dict[int, int] = {}
    taken = set()
    for _, _, index, row in sorted(candidates, reverse=True):
        if row not in partners and index not in taken:
            partners[row] = index
            taken.add(index)
    return partners


def _merged_entry(sheet: Entry, held: Entry, prefers_sheet: bool) -> tuple[Entry, list[str]]:
    base = held.origin or Fingerprint((), "")
    wordings = _merged_texts(sheet.wordings, base.wordings, held.wordings)
    if digest_of(held.wordings[0]) not in base.wordings[:1] and held.wordings[0] in wordings and held.origin:
        wordings = distinct([held.wordings[0], *wordings])  # the keeper chose another question
    answer = sheet.answer if digest_of(held.answer) == base.answer else held.answer
    kinds = ["wording"] * (not set(sheet.wordings) <= set(wordings)) + ["answer"] * (answer != sheet.answer)
    if prefers_sheet:
        wordings, answer, kinds = distinct([*sheet.wordings, *wordings]), sheet.answer, []
    extra = {
        name: value for name, value in sheet.extra.items() if name in held.extra or name not in base.extra
    }
    extra |= {name: value for name, value in held.extra.items() if digest_of(value) != base.extra.get(name)}
    messages = _merged_texts(sheet.messages, base.messages, held.messages, may_drop=bool(sheet.messages))
    return Entry(wordings or held.wordings, answer, extra, messages, origin=sheet.origin), kinds


def _merged_texts(sheet: Texts, base: Texts, held: Texts, *, may_drop: bool = True) -> Texts:
    """Gives the sheet's, less those that the keeper took away, and then those that the keeper added."""
    had, has = set(base), set(held)
    kept = [text for text in sheet if text in has or digest_of(text) not in had]
    return distinct([*kept, *(text for text in held if not may_drop or digest_of(text) not in had)])


def _is_edited(entry: Entry) -> bool:
    now, base = entry.fingerprint(), entry.origin
    return base is None or not set(now.wordings) <= set(base.wordings) or now.answer != base.answer


def _each_message_once(contents: Contents, held: Contents) -> Contents:
    """Where the sheet has a message under another entry than the index does, the index's decision stands."""
    decided = {
        text: None if at is None else held.entries[at].wordings for text, at in held.decisions().items()
    }
    places = defaultdict(list)
    for index, entry in enumerate(contents.entries):
        for text in entry.messages:
            places[text].append(index)
    chosen: dict[str, int | None] = dict.fromkeys(contents.not_covered)
    for text in without(tuple(places), set(held.not_covered)):
        before = set(decided.get(text) or ())
        chosen[text] = max(
            places[text], key=lambda at: len(before.intersection(contents.entries[at].wordings))
        )
    return contents.undecided(lambda _: True).decided(chosen)
