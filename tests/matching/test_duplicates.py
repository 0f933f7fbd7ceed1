from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from letdgl import Matcher
from letdgl.models.scorer import Scorer
from letdgl.tables.pairs import read_pairs
from tests.support.samples import DEMO, write_pairs


def judged_by(monkeypatch, is_match):
    """Puts a rule in the model's place, and gives the pairs that it is asked about."""
    asked = []

    def score(_model, table, **_):
        pairs = table.graphs.texts[table.members].tolist()
        asked.extend(pairs)
        return np.array([float(is_match(*pair)) for pair in pairs])

    monkeypatch.setattr(Scorer, "probabilities", score)
    return asked


@pytest.mark.parametrize("run", ["aligned_run", "tiny_run"])
def test_groups_are_found_without_scoring_all_pairs(request, monkeypatch, run):
    stems = list(dict.fromkeys(pair.a for pair in read_pairs(DEMO / "train.tsv").pairs if len(pair.a) > 9))[
        :60
    ]
    texts = [stem + ending for ending in ("啊", "呢", "呀") for stem in stems]
    asked = judged_by(monkeypatch, lambda a, b: a[:-1] == b[:-1])
    groups = Matcher.load(request.getfixturevalue(run)).duplicates(texts)
    assert groups == [[row, row + 60, row + 120] for row in range(60)] and len(asked) < 5 * len(texts)


def test_a_chain_of_matches_is_not_one_group(aligned_run, monkeypatch):
    judged_by(monkeypatch, lambda a, b: abs(int(a) - int(b)) == 1)
    groups = Matcher.load(aligned_run).duplicates(list("12345678"))
    assert groups and all(b - a == 1 for group in groups for a, b in combinations(group, 2))


def test_the_table_keeps_other_columns_and_users_text_stays_text(cli, aligned_run):
    rows = [
        ("id", "问题"),
        ("a", "=怎么退款"),
        ("b", "🦩"),
        ("c", "=怎麼退款"),
        ("d", "🪗"),
        ("e", "=怎么退款"),
    ]
    cli(
        "duplicates", aligned_run, write_pairs("texts.tsv", rows), "--threshold", 0.95, "--out", "groups.xlsx"
    ).ok()
    sheet = openpyxl.load_workbook("groups.xlsx").active
    assert list(sheet.values) == [("group", "row", *rows[0]), *((1, row, *rows[row]) for row in (1, 3, 5))]
    assert sheet["D2"].data_type == "s"
    assert (
        "input file"
        in cli("duplicates", aligned_run, "texts.tsv", "--out", Path("texts.tsv").resolve()).refusal()
    )


def test_few_texts_give_no_groups(aligned_run):
    matcher = Matcher.load(aligned_run)
    assert matcher.duplicates([]) == matcher.duplicates(["你好"]) == []
