"""The edits that a program names by an entry's texts, and the rules that every change must keep."""

import re
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.storage.files import compact_json, digest
from letdgl.tables.formats.cells import shorten
from letdgl_faq.faults import Conflict, Fault, NeedsConsent
from letdgl_faq.limits import MAX_CELL_CHARACTERS
from letdgl_faq.sheets.entries import FaqEntry, says_nothing
from letdgl_faq.store.contents import NOT_COVERED, Change, Contents

Key = Callable[[str], str]
"""Gives one key to the texts that the FAQ reads as one question."""
_FEW_ENTRIES = 3
_FAILED_FORMULA = re.compile(r"#(?:(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?|N/A)")


def with_id(entry: FaqEntry, version: str, taken: Collection[str]) -> FaqEntry:
    """The `version` keeps it apart from removed entries. So first builds of one sheet get the same ids."""
    ids = ("q" + digest(compact_json([version, entry.wordings[0], entry.answer, n]))[:10] for n in count())
    return replace(entry, id=next(each for each in ids if each not in taken))


def with_random_id(entry: FaqEntry) -> FaqEntry:
    """This is for a question that may be a customer's message, of which no digest is kept."""
    return replace(entry, id="q" + secrets.token_hex(5))


def find(contents: Contents, name: str | int) -> FaqEntry:
    """Gives the one entry that has this id, position, answer or wording."""
    entries, shown = list(contents.entries.values()), shorten(str(name))
    if isinstance(name, int):
        found = entries[name : name + 1] if name >= 0 else []
    else:
        found = [each for each in entries if name in (each.id, each.answer)]
        found = found or [each for each in entries if name in each.wordings]
    if not found:
        raise Conflict("entry_gone", f"No entry has {shown} as its id, position, answer or wording.")
    if len(found) > 1:
        listed = ", ".join(f"{each.id} {shorten(each.wordings[0])}" for each in found[:5])
        raise Conflict("ambiguous", f"{len(found)} entries have {shown}. Name one by its id: {listed}.")
    return found[0]


def joined(contents: Contents, new: FaqEntry, key: Key) -> FaqEntry:
    """Gives the entry that has this question or this answer with what `new` adds to it, or else `new`."""
    keys, entries = set(map(key, new.wordings)), contents.entries.values()
    asked_so = [each for each in entries if key(each.wordings[0]) in keys]
    answered_so = [each for each in entries if new.answer in (None, each.answer)]
    sharing = [each for each in answered_so if not keys.isdisjoint(map(key, each.wordings))]
    # As in a sheet, 可以 does not make two questions one, nor does an answer beside other notes.
    alike = [
        each
        for each in answered_so
        if not says_nothing(new.answer)
        and all(each.extra.get(name) in (None, "", cell) for name, cell in new.extra.items())
    ]
    if len(asked_so) > 1 and not sharing:
        find(contents, asked_so[0].wordings[0])  # says that the question does not tell which is meant
    if (old := next(iter(sharing or asked_so or alike), None)) is None:
        return new
    wordings = tuple(dict.fromkeys(old.wordings + new.wordings))
    return replace(old, wordings=wordings, answer=new.answer or old.answer, extra=old.extra | new.extra)


def with_wordings_moved(contents: Contents, entry: FaqEntry, key: Key) -> Contents:
    """The entry's new wordings leave any other that has them, unless they are all that it has."""
    old = contents.entries.get(entry.id)
    keys = set(map(key, entry.wordings)) - set(map(key, old.wordings if old else ()))
    losers = []
    for each in contents.entries.values():
        left = tuple(text for text in each.wordings if key(text) not in keys)
        if left and left != each.wordings:
            losers.append(replace(each, wordings=left))
    return contents.with_entries([*losers, entry])


def without_wording(contents: Contents, entry_id: str, wording_key: str, key: Key) -> Contents:
    """An entry that has no other wording goes too."""
    entries = dict(contents.entries)
    if entry := entries.get(entry_id):
        entries[entry_id] = replace(
            entry, wordings=tuple(text for text in entry.wordings if key(text) != wording_key)
        )
    return replace(contents, entries={at: each for at, each in entries.items() if each.wordings})


def check_entry(entry: FaqEntry, is_readable: Callable[[str], bool]) -> None:
    question = next(iter(entry.wordings), "")
    named, texts = f"The entry {shorten(question)}", [*entry.wordings, entry.answer or ""]
    if failed := next(filter(_FAILED_FORMULA.fullmatch, texts), None):
        message = f"{named} has {failed}, which is what Excel shows for a formula that failed."
        raise Fault("failed_formula", message, question=question, cell=failed)
    for limit, cells in ((MAX_TEXT_CHARACTERS, entry.wordings), (MAX_CELL_CHARACTERS, entry.cells.values())):
        if (size := max(map(len, cells), default=0)) > limit:
            message = f"{named} has a text of {size:,} characters, and the limit is {limit:,}."
            raise Fault("long_cell", message, question=shorten(question), limit=limit)
    if not entry.wordings or not all(map(is_readable, entry.wordings)):
        raise Fault("no_wording", f"{named} needs a question, and each of its wordings a letter or a digit.")


def check_removals(old: Contents, changes: Sequence[Change]) -> None:
    if (count := sum(each.part == "entries" and each.after is None for each in changes)) > _FEW_ENTRIES:
        message = f"That would remove {count:,} of the {len(old.entries):,} entries."
        raise NeedsConsent("removes_most", message, removed=count, entries=len(old.entries))


def check_answers(
    old: Contents, changes: Sequence[Change], rivalled: Collection[str], texts: Mapping[str, str], key: Key
) -> None:
    """Names the entries whose answer is emptied, or whose wording gains a rival or is marked not covered."""
    hit = {*rivalled, *(each.key for each in changes if getattr(each.after, "answer", "") is None)}
    marked = (texts.get(str(each.key)) for each in changes if each.after == NOT_COVERED)
    if keys := set(map(key, filter(None, marked))):
        hit |= {each.id for each in old.entries.values() if keys.intersection(map(key, each.wordings))}
    if lost := [shorten(each.wordings[0]) for each in old.entries.values() if each.id in hit and each.answer]:
        named = ", ".join(lost[:_FEW_ENTRIES]) + ", …" * (len(lost) > _FEW_ENTRIES)
        causes = "an empty answer, a wording of two entries, or one that is marked as not covered"
        raise NeedsConsent("silences", f"That would leave {named} unanswered, by {causes}.", questions=named)


def new_wordings(changes: Sequence[Change], key: Key) -> dict[str, tuple[str, str]]:
    """Maps the key of each wording that an entry has gained to that entry's id and the wording."""
    found: dict[str, tuple[str, str]] = {}
    for each in changes:
        if each.part == "entries" and each.after:
            had = set(map(key, each.before.wordings if each.before else ()))
            found |= {
                key(text): (each.after.id, text) for text in each.after.wordings if key(text) not in had
            }
    return found


def clashes(
    contents: Contents, gained: Mapping[str, tuple[str, str]], key: Key
) -> Iterator[tuple[str, Conflict]]:
    """Gives each entry that has a wording which another has gained. Neither of them would answer it."""
    for entry in contents.entries.values() if gained else ():
        for owner, text in (gained[each] for each in map(key, entry.wordings) if each in gained):
            if owner != entry.id:
                message = f"The entry {shorten(entry.wordings[0])} already has the wording {shorten(text)}."
                yield entry.id, Conflict("wording_taken", message, wording=text, question=entry.wordings[0])
