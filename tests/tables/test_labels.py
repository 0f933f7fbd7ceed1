import json
from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from letdgl import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.formats.writing import write_table
from letdgl.tables.pairs import read_pairs
from letdgl.text.user_terms import read_user_terms
from tests.support.samples import INPUTS, write_pairs

LABELS = INPUTS / "labels"
NLI = ["entailment", "neutral", "contradiction"]


def read(path, **options):
    file = read_pairs(path, ReadOptions(**options))
    return [file.task.as_written(pair.target) for pair in file.pairs]


def rows_of(labels):
    return [(f"第{at}句话", f"另外{at}句", label) for at, label in enumerate(labels)]


def labelled(labels):
    return write_pairs("pairs.tsv", [("text_a", "text_b", "label"), *rows_of(labels)])


def class_labels(names, numbers):
    """A Parquet file as Hugging Face's datasets writes it."""
    a, b, label = zip(*rows_of(numbers), strict=True)
    info = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
    table = pyarrow.table(
        {"text_a": a, "text_b": b, "label": label}, metadata={"huggingface": json.dumps(info)}
    )
    pyarrow.parquet.write_table(table, "pairs.parquet")
    return Path("pairs.parquet")


@pytest.mark.parametrize(
    "name", ["classlabel-order.parquet", "one-row.parquet", "doccano.jsonl", "mrpc.tsv", "labelstudio.csv"]
)
def test_other_tools_matches_need_no_flag(name):
    assert read(LABELS / name) == [1, 0, 0, 0, 1, 0]
    assert read_pairs(LABELS / name).pairs[4][:2] == ("能不能续借", "可以延长借期吗")


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("classes-codes.tsv", ["10010001", "10010002", "10020001"]),
        ("classes-sections.tsv", ["1.1", "1.10", "1.2"]),
        ("labelstudio.csv", ["Similar", "Different", "Different"]),
    ],
)
def test_classes_are_named_as_typed(name, first):
    assert read(LABELS / name, task="classes")[:3] == first


def test_minus_one_is_no_label():
    with pytest.raises(LetdglError, match="row 5 has no label"):
        read(LABELS / "classlabel-nli.parquet", task="classes")
    found = read(LABELS / "classlabel-nli.parquet", task="classes", skip_bad_rows=True)
    assert found == ["entailment", "contradiction", "neutral", "entailment", "contradiction"]
    assert read(LABELS / "hidden-labels.parquet") == [None] * 6 == read(labelled([-1] * 6))
    assert read(labelled([0, 1, 2, -1]), task="classes", skip_bad_rows=True) == ["0", "1", "2"]
    assert read(labelled([0, 1, -1]), task="classes") == ["0", "1", "-1"]


def test_stored_numbers_count_only_where_their_names_say_nothing_and_a_flag_asks():
    assert read(class_labels(["duplicate", "not_duplicate"], [0, 1])) == [1, 0]
    assert read(class_labels(["1", "2", "3"], [0, 2]), task="grades") == [1, 3]
    with pytest.raises(LetdglError, match=r"has label LABEL_0.*--match-from 1"):
        read(class_labels(["LABEL_0", "LABEL_1"], [0, 1]))
    assert read("pairs.parquet", match_from=1) == [0, 1]


@pytest.mark.parametrize("missing", ["#N/A", "NULL", "nan", "N/A", "#REF!", "\\N", "-", "[]"])
def test_a_missing_value_is_no_class(missing):
    with pytest.raises(LetdglError, match="line 5 has no label"):
        read(labelled([*NLI, missing]), task="classes")


def test_a_slip_is_no_class_of_its_own():
    assert read(labelled([*NLI, *NLI, "Entailment.", "neutral。"]), task="classes")[-2:] == NLI[:2]
    with pytest.raises(LetdglError, match="line 62 has label entailmnet, which looks like a slip"):
        read(labelled([*NLI * 20, "entailmnet"]), task="classes")
    assert read(labelled([*NLI * 20, "not_entailment"]), task="classes")[-1] == "not_entailment"
    assert read(labelled(["1", "1.0", "2.0", "01"]), task="classes") == ["1", "1", "2", "01"]


@pytest.mark.parametrize("options", [{"task": "grades"}, {"match_from": 3}])
def test_a_grade_far_off_the_scale_is_a_bad_row(options):
    with pytest.raises(LetdglError, match="line 8 has label 35, but the other grades run from 0 to 5"):
        read(labelled([0, 1, 2, 3, 4, 5, 35]), **options)
    assert len(read(labelled([0, 0, 1, 2, 2, 5]), **options)) == 6


def test_a_column_of_one_value_is_not_the_label_for_that_alone():
    rows = [("q1", "q2", "batch", "verdict"), ("甲乙", "丙丁", 1, 0), ("子丑", "寅卯", 1, 1)]
    with pytest.raises(LetdglError, match="whether the label is column 3"):
        read(write_pairs("pairs.tsv", rows))
    with pytest.raises(LetdglError, match=r"\(batch\) is the label, as it has one value throughout"):
        read(write_pairs("pairs.tsv", [row[:3] for row in rows]))
    assert read(labelled([1, 1])) == [1, 1] == read(write_pairs("pairs.tsv", rows_of([1, 1])))


def test_a_first_row_whose_label_could_head_a_column_is_kept():
    assert read(write_pairs("pairs.tsv", rows_of(["duplicate", "not duplicate"]))) == [1, 0]


def test_several_labels_and_a_third_text_are_named():
    with pytest.raises(LetdglError, match="line 3 has several labels"):
        read(labelled(['["neutral"]', '["neutral", "entailment"]']), task="classes")
    with pytest.raises(LetdglError, match=r"column 3 \(C\) is a third"):
        read(LABELS / "triples.jsonl")


def test_a_dictionarys_tags_are_no_terms(caplog):
    assert set(read_user_terms(LABELS / "userdict.txt", str.lower)) == {
        "借书证",
        "王小禾",
        "安德烈",
        "自助机",
    }
    assert not caplog.messages


def test_grades_on_two_scales_are_neither_joined_nor_clamped(cli, recipe_flags, tiny_config):
    small, large = LABELS / "grades-0to1.tsv", LABELS / "grades-1to5.tsv"
    train = ["train", "--task", "grades", "--config", tiny_config, *recipe_flags, "--train", small]
    assert (
        "different scales: 0 to 1 and 1 to 5"
        in cli(*train, "--train", large, "--dev", small, "--out", "both").refusal()
    )
    cli(*train, "--dev", small, "--out", "first").ok()
    log = (
        cli("train", "--init-from", "first", "--train", large, "--dev", large, "--out", "second").ok().stderr
    )
    assert "ran from 0 to 1. This run's scale is 1 to 5" in log
    cli("predict", "second", large, "--out", "scores.csv").ok()
    assert pd.read_csv("scores.csv")["score"].between(1.1, 5).all()


NAMES = st.lists(
    st.from_regex(
        r"[1-9][0-9]{0,9}|[1-9]\.[0-9]{1,2}|0[0-9]{2}|[a-m]{3,9}|[蕴含中立矛盾]{1,4}", fullmatch=True
    ),
    min_size=2,
    max_size=5,
    unique=True,
).filter(lambda names: not any(name.endswith((".0", ".00")) for name in names))
COLUMNS = st.one_of(
    st.tuples(st.just("match"), st.lists(st.integers(0, 1), min_size=2, max_size=9)),
    st.tuples(st.just("classes"), NAMES.flatmap(lambda names: st.permutations(names * 2))),
    st.tuples(
        st.just("grades"),
        st.lists(st.integers(0, 500), max_size=7).map(
            lambda grades: [each / 100 for each in [0, 0, 500, 500, *grades]]
        ),
    ),
)


@pytest.mark.parametrize(
    "form", ["tsv", "csv", "jsonl", "json", "xlsx", "parquet", "named", "lists", "frame"]
)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(column=COLUMNS)
def test_labels_are_read_back_as_they_were_written(form, column):
    task, labels = column
    frame = pd.DataFrame(rows_of(labels), columns=["text_a", "text_b", "label"])
    source = Path(f"pairs.{form}")
    if form == "frame":
        source = frame
    elif form == "json":
        frame.to_json(source, orient="records")
    elif form == "named":
        names = sorted(set(labels), reverse=True)
        source = class_labels(list(map(str, names)), list(map(names.index, labels)))
    elif form == "lists":
        (source := Path("pairs.jsonl")).write_text(json.dumps(frame.to_dict("list")))
    else:
        write_table(source, frame.columns, rows_of(labels))
    assert read(source, task=task) == labels
