"""Files on which a reader that is not linear would take many minutes. Nothing is timed, but a hang fails."""

import json
import signal
from pathlib import Path

import openpyxl
import pytest

from letdgl.errors import LetdglError
from letdgl.tables.formats.column_names import distinct_names
from letdgl.tables.formats.reading import ReadOptions, read_table
from letdgl.tables.pairs import read_pairs
from letdgl.text.normalise import fold
from letdgl.text.user_terms import read_user_terms
from tests.support.samples import triples

LONG = 300_000


@pytest.fixture(autouse=True)
def _fail_on_a_hang():
    earlier = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("The reader hangs."))
    signal.alarm(60)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, earlier)


def cells_of(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return [row.cells[:2] for row in read_table(name, ReadOptions(), n_texts=1).rows]


@pytest.mark.parametrize("unit", ["?", "\n", " "])
@pytest.mark.parametrize(
    ("name", "opening"), [("faq.md", "## 怎么退款\n"), ("faq.txt", "问：怎么退款\n答：")]
)
def test_a_long_run_in_a_document(name, opening, unit):
    answer = f"请稍等\n{unit * LONG}就好"
    assert cells_of(name, opening + answer) == [["怎么退款", answer]]


def test_a_long_number_behind_an_apostrophe():
    number = "+" + "1" * LONG + "元"
    assert cells_of("a.csv", f"甲,'{number}") == [["甲", number]]


def test_a_long_gap_in_a_dictionary():
    Path("terms.txt").write_text("花呗" + " " * LONG + "借呗", encoding="utf-8")
    with pytest.raises(LetdglError, match="at most 100 characters"):
        read_user_terms(Path("terms.txt"), fold)


def test_many_columns_of_one_name():
    assert distinct_names(["a", "a", "a_2", "a"]) == ["a", "a_3", "a_2", "a_4"]
    assert len(set(distinct_names(["a"] * 20_000))) == 20_000


def test_a_row_that_is_filled_to_the_last_column_is_named_and_one_that_is_only_styled_is_read():
    book = openpyxl.Workbook()
    for number in range(500):
        book.active.append([f"问{number}", f"答{number}", 1])
    book.active["XFD3"].number_format = "0%"
    book.save("styled.xlsx")
    assert triples(read_pairs("styled.xlsx"))[2] == ("问2", "答2", 1)
    book.active.append(["甲", "乙", *[1] * 16_382])
    book.save("filled.xlsx")
    with pytest.raises(LetdglError, match="row 501 has 16,384 columns, and the limit is 1,000"):
        read_pairs("filled.xlsx")


def test_records_that_each_have_keys_of_their_own_are_refused():
    with pytest.raises(LetdglError, match="5,000 columns"):
        cells_of("a.jsonl", "\n".join(json.dumps({f"key {number}": "甲"}) for number in range(5000)))
