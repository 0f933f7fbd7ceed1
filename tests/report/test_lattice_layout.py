from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from letdgl.report.layout.drawing import WORD_HEIGHT, draw
from letdgl.report.layout.lattice import lay_out
from letdgl.report.summaries.safe_text import clip, visible
from tests.report.samples import HOSTILE, HOSTILE_SHOWN, HOTEL, text_view


def test_only_characters_that_act_are_spelled_out():
    assert visible(HOSTILE) == HOSTILE_SHOWN
    assert visible("a\tb\nc") == r"a\tb\nc"
    harmless = "苹果 ＡＢ　👨\u200d👩\u200b“…”\\x"
    assert visible(harmless) == harmless


@given(st.text(), st.integers(1, 30))
def test_a_clipped_text_fits(text, cells):
    clipped = clip(text, cells)
    assert cell_len(clipped) <= cells
    assert clipped == visible(text) or (clipped[-1] == "…" and visible(text).startswith(clipped[:-1]))


@pytest.mark.parametrize(
    ("text", "words", "labels"),
    [
        ("好 \u3000的", ["好", "的"], ["好", "␣", "的"]),
        ("好\u200b的\x00", ["好", "的"], ["好", "◌", "的", "◌"]),
        ("好\u200d的", ["好\u200d的"], ["好", "◌", "的"]),
        ("e\u0301s❤\ufe0f", ["e\u0301s", "❤"], ["e\u0301", "s", "❤\ufe0f"]),
        ("\u0301好", ["\u0301", "好"], ["◌\u0301", "好"]),
        ("好的" + "长" * 9998, ["好的"], ["好", "的", "… 9,998 more"]),
    ],
    ids=["spaces", "no-token", "joiner", "marks", "lone-mark", "truncated"],
)
def test_what_the_model_skips_is_marked(text, words, labels):
    (row,) = lay_out(text_view(text, {"jieba": words}), width=100, measure=lambda _: 1)
    assert [column.label for column in row.columns] == labels


@given(st.lists(st.sets(st.integers(1, 29)), min_size=1, max_size=3), st.integers(1, 35))
def test_words_lie_over_their_characters_and_never_on_each_other(cuts, width):
    text = "".join(chr(0x4E00 + i) for i in range(30))
    splits = {n: [text[p:q] for p, q in pairwise([0, *sorted(c), 30])] for n, c in enumerate(cuts)}
    view = text_view(text, splits)
    rows = lay_out(view, width=width, measure=lambda _: 1)
    assert "".join(column.label for row in rows for column in row.columns) == text
    covered = [""] * len(view.words)
    for row in rows:
        assert len(row.columns) <= width
        cells = [(placement.lane, i) for placement in row.placements for i in placement.columns]
        assert len(cells) == len(set(cells))
        for placement in row.placements:
            word = placement.word
            assert placement.starts_here == (not covered[word])
            covered[word] += "".join(row.columns[i].label for i in placement.columns)
            assert placement.ends_here == (covered[word] == view.words[word].text)
    assert covered == [word.text for word in view.words]


def test_each_edge_runs_from_its_word_to_the_next():
    (row,) = draw(HOTEL, width=1000)
    boxes = {index: box for box, index, _ in row.words}
    assert [(earlier, later) for _, earlier, later in row.edges] == HOTEL.edges
    for path, earlier, later in row.edges:
        assert path.startswith(f"M{boxes[earlier].right} {boxes[earlier].y + WORD_HEIGHT // 2}C")
        assert f" {boxes[later].y + WORD_HEIGHT // 2}H{boxes[later].x - 1}m" in path


def test_an_edge_between_rows_shows_in_both():
    rows = draw(text_view("苹果手机", {"jieba": ["苹果", "手机"]}), width=190)
    assert [[box.label for box, _, _ in row.words] for row in rows] == [["苹果"], ["手机"]]
    assert [[edge[1:] for edge in row.edges] for row in rows] == [[(0, 1)], [(0, 1)]]
