"""The sheet in which a person decides labels, and what a filled one says."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from letdgl.inspection.survey import Survey
from letdgl.tables.decisions import check_unfilled
from letdgl.tables.formats.cells import Marked
from letdgl.tables.formats.overwriting import refuse_lost_columns
from letdgl.tables.formats.writing import write_table
from letdgl.tables.relabelling import CHANGE, DROP, KEEP
from letdgl.tasks.base import Task
from letdgl.text.words.differences import in_one_cell

_DECISION = "decision"


def check_replaceable(path: Path) -> None:
    check_unfilled(path, "Give it to `letdgl relabel` and then delete it, or give another --out.")


def write_sheet(path: Path, survey: Survey, task: Task, columns: Mapping[str, Sequence[Any]]) -> None:
    """`columns` hold pairs of the survey. Those with no label are new, and their numbers are left out."""
    differences = list(map(survey.lattices.differences, columns["pair"]))
    table = dict(columns)
    for side, name in enumerate(("text_a", "text_b")):
        spans = ([each.spans[side] for each in found] for found in differences)
        table[name] = list(map(Marked.at, columns[name], spans))
    table["differing"] = list(map(in_one_cell, differences))
    table[_DECISION] = [None] * len(differences)
    is_new = "label" not in columns
    shown = (
        ["text_a", "text_b", _DECISION, "differing"]
        if is_new
        else ["pair", "text_a", "text_b", "label", "suggested", _DECISION, "suspicion", "reason", "differing"]
    )
    choices = [*([] if is_new else [KEEP, CHANGE]), DROP, *task.label_names()]
    refuse_lost_columns(path, shown)
    write_table(
        path, shown, list(zip(*map(table.__getitem__, shown), strict=True)), choices={_DECISION: choices}
    )
