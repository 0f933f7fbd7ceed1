"""Applying a filled review to a pair file. Every row of the sheet is applied, or none."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from letdgl.errors import LetdglError
from letdgl.tables.decisions import DECISION, typed_in
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Cell, Row, Table, cell_text, parse_number, shorten
from letdgl.tables.formats.reading import DEFAULT_OPTIONS
from letdgl.tables.headers import open_table
from letdgl.tables.labels import label_text, target_of
from letdgl.tables.pairs import PairFile
from letdgl.tasks.base import Label

KEEP, CHANGE, DROP = "keep", "change", "drop"
_ACTIONS = {KEEP: "keep|保留|不改", CHANGE: "change|修改|改", DROP: "drop|delete|skip|删除|删|跳过"}
_PAIR, _SUGGESTED = re.compile("pair"), re.compile("suggested")
_MOST_NAMED = 10


class Relabelled(NamedTuple):
    """What happened to a pair. A new one has no `pair` and no `before`, and a dropped one no `after`."""

    pair: int | None
    text_a: str
    text_b: str
    before: Label
    after: Label


class _RowFault(Exception):
    """Its message continues the sentence "row 3 …"."""


@dataclass
class _Decisions:
    """The targets that the sheet gives. None drops a pair."""

    known: dict[int, float | None] = field(default_factory=dict)
    new: dict[tuple[str, str], float | None] = field(default_factory=dict)


def relabel(file: PairFile, sheet: Path) -> tuple[list[list[Cell]], list[Relabelled]]:
    """Gives the file's rows after the sheet's decisions, with new pairs at the end, and what has changed."""
    a, b, column = file.columns
    if column is None:
        raise LetdglError("These pairs have no labels. Give the labelled file, to which new pairs are added.")
    decisions, task = _read_decisions(file, sheet), file.task
    spellings = _spellings(file, column)
    rows: dict[int | None, list[Cell]] = dict(enumerate(map(list, file.rows)))
    changes = []
    for number, target in sorted(decisions.known.items()):
        pair = file.pairs[number]
        if target is None:
            del rows[pair.row]
        elif task.as_written(target) != task.as_written(pair.target):
            rows[pair.row][column] = spellings.get(target, task.as_written(target))
        else:
            continue
        changes.append(Relabelled(number, pair.a, pair.b, *map(task.as_written, (pair.target, target))))
    added = []
    for texts, target in decisions.new.items():
        if target is not None:
            cells = {a: texts[0], b: texts[1], column: spellings.get(target, task.as_written(target))}
            added.append(list(map(cells.get, range(len(file.header)))))
            changes.append(Relabelled(None, *texts, None, task.as_written(target)))
    return [*rows.values(), *added], changes


def _spellings(file: PairFile, column: int) -> dict[float | None, Cell]:
    """Gives each label as the file most often writes it, such as 是 for 1."""
    cells = [(pair.target, file.rows[pair.row or 0][column]) for pair in file.pairs]
    uses = Counter((target, cell_text(cell)) for target, cell in cells)
    return dict(sorted(cells, key=lambda each: uses[each[0], cell_text(each[1])]))


def _read_decisions(file: PairFile, sheet: Path) -> _Decisions:
    table, _ = open_table(sheet, DEFAULT_OPTIONS, "", n_texts=2, contents="decisions")
    if not all(map(table.named, (DECISION, names.FIRST_TEXT, names.SECOND_TEXT))):
        raise LetdglError(
            f"{sheet} lacks one of the columns text_a, text_b and decision. Give the sheet that "
            "`letdgl review --out` wrote, after the pair file."
        )
    numbers: dict[tuple[str, ...], list[int]] = {}
    for number, pair in enumerate(file.pairs):
        numbers.setdefault(tuple(text.replace("\r\n", "\n").strip() for text in pair[:2]), []).append(number)
    decisions, faults = _Decisions(), []
    for row in table.rows:
        try:
            _decide(table, row, file, numbers, decisions)
        except _RowFault as fault:
            faults.append(f"{table.locate(row)} {fault}.")
    if faults:
        more = [f"{len(faults) - _MOST_NAMED:,} more rows are refused."] * (len(faults) > _MOST_NAMED)
        raise LetdglError("\n".join([*faults[:_MOST_NAMED], *more, "Nothing was written."]))
    return decisions


def _decide(
    table: Table, row: Row, file: PairFile, numbers: dict[tuple[str, ...], list[int]], decisions: _Decisions
) -> None:
    if row.fault:
        raise _RowFault(row.fault)
    a, b, decision, label, suggested, pair = (
        typed_in(row, table.named(name))
        for name in (names.FIRST_TEXT, names.SECOND_TEXT, DECISION, names.LABEL, _SUGGESTED, _PAIR)
    )
    found = numbers.get((a, b), [])
    named = [number for number in found if number == parse_number(pair)]
    if not decision:
        if named and label and target_of(label_text(label), file.task) != file.pairs[named[0]].target:
            raise _RowFault("has another label than the file. To change it, write it under decision")
        return
    # An earlier sheet may have dropped rows, so a pair that has moved is found by its texts.
    if pair and not named and len(found) != 1:
        raise _RowFault(
            f"has the texts {shorten(a)} and {shorten(b)}, which are not those of the file's pair {pair}"
        )
    if not (a and b):
        raise _RowFault("lacks a text")
    is_contradicted = False
    for number in named or found:
        target = _target(decision, suggested, file.pairs[number].target, file)
        is_contradicted |= decisions.known.setdefault(number, target) != target
    if not found:
        target = _target(decision, suggested, None, file)
        is_contradicted = decisions.new.setdefault((a, b), target) != target
    if is_contradicted:
        raise _RowFault("decides a pair that an earlier row has decided otherwise")


def _target(decision: str, suggested: str, current: float | None, file: PairFile) -> float | None:
    if (target := target_of(decision, file.task)) is not None:
        return target
    action = next(
        (name for name, words in _ACTIONS.items() if re.fullmatch(words, names.plain_name(decision))), None
    )
    target = {KEEP: current, CHANGE: target_of(suggested, file.task)}.get(action or "")
    if target is None and action != DROP:
        actions = [KEEP, CHANGE, DROP] if current is not None else [DROP]
        labels = ", ".join(file.task.label_names()[:_MOST_NAMED]) or "a grade on the file's scale"
        raise _RowFault(
            f"has the decision {shorten(decision)}. Write {', '.join(actions)}, or a label: {labels}"
        )
    return target
