import csv
from pathlib import Path

import openpyxl
import pytest

from tests.review.conftest import FLIPPED

HEADER = ["id", "问题1", "问题2", "标签", "备注"]


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.fixture
def rows(noisy_rows):
    found = [[f"{at:04}", a, b, "否是"[label], f"第{at}行"] for at, (a, b, label) in enumerate(noisy_rows)]
    write_csv("pairs.csv", [HEADER, *found])
    return found


def relabel(cli, *decisions):
    write_csv("sheet.csv", [["pair", "text_a", "text_b", "decision"], *decisions])
    return cli("relabel", "pairs.csv", "sheet.csv", "--out", "fixed.csv", "--json")


def test_a_sorted_and_filled_workbook_changes_only_what_was_decided(cli, noisy, rows):
    cli("review", noisy, "--count", 5, "--out", "sheet.xlsx").ok()
    book = openpyxl.load_workbook("sheet.xlsx", rich_text=True)
    assert book.active.auto_filter.ref
    assert any(hasattr(part, "font") for part in book.active["B2"].value)
    book = openpyxl.load_workbook("sheet.xlsx")
    header, *items = map(list, book.active.values)
    decisions = dict(zip(FLIPPED, ["change", " Keep", "删除", "改"], strict=True))
    book.active.delete_rows(2, len(items))
    for item in sorted(items, key=lambda item: item[1]):
        item[header.index("decision")] = decisions.get(item[0])
        book.active.append(item)
    book.save("sheet.xlsx")
    changes = cli("relabel", "pairs.csv", "sheet.xlsx", "--out", "fixed.csv", "--json").json()["changes"]
    assert [change["pair"] for change in changes] == [FLIPPED[0], *FLIPPED[2:]]
    for row in (rows[FLIPPED[0]], rows[FLIPPED[3]]):
        row[3] = "是" if row[3] == "否" else "否"
    del rows[FLIPPED[2]]
    assert read_csv("fixed.csv") == [HEADER, *rows]
    assert "decisions that would be lost" in cli("review", noisy, "--out", "sheet.xlsx").refusal()


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({1: "别的问题"}, "not those of the file's pair 3"),
        ({3: "maybe"}, "has the decision"),
        ({}, "decided otherwise"),
    ],
)
def test_one_bad_row_writes_nothing(cli, rows, changed, cause):
    good = [3, *rows[3][1:3], "drop"]
    bad = [changed.get(at, cell) for at, cell in enumerate([*good[:3], "keep"])]
    assert cause in relabel(cli, good, bad).refusal()
    assert not Path("fixed.csv").exists()


def test_a_pair_that_has_moved_is_found_by_its_texts(cli, rows):
    relabel(cli, [4, *rows[3][1:3], "drop"]).ok()
    assert read_csv("fixed.csv") == [HEADER, *rows[:3], *rows[4:]]
