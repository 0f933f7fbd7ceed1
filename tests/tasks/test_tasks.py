from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import f1_score

from letdgl import GraphDataset, LetdglError, Matcher
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.pairs import read_pairs
from tests.report.geometry import faults_at_both_widths
from tests.report.reading import follow, ready, texts
from tests.support.samples import INPUTS, write_pairs

NLI = INPUTS / "pairs" / "pairs-nli.json"
SUBJECTS = ["苹果", "手机", "天气", "退货", "密码", "车票"]
ENDINGS = {"好": ("entailment", 5), "在": ("neutral", 2.4), "不": ("contradiction", 1)}
PAIR = "苹果", "苹果不"


def rows_of(task, endings=ENDINGS):
    return [
        (a, b + end, ENDINGS[end][task == "grades"])
        for a in SUBJECTS
        for b in SUBJECTS[:2]
        for end in endings
    ]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, cli, recipe_flags):
    folder = tmp_path_factory.mktemp("tasks")
    for task in ("classes", "grades"):
        pairs, cache = write_pairs(folder / f"{task}.tsv", rows_of(task)), folder / f"{task}-cache"
        cli("build", pairs, "--task", task, *recipe_flags, "--out", cache).ok()
        settings = [
            "--encoder",
            "bilstm",
            "--epochs",
            10,
            "--patience",
            10,
            "--batch-size",
            6,
            "--learning-rate",
            0.005,
        ]
        cli("train", "--train", cache, "--dev", pairs, *settings, "--out", folder / task).ok()
    return folder


def test_a_file_of_classes_names_the_flag_and_its_unlabelled_row_can_be_skipped():
    for skips in (False, True):
        with pytest.raises(LetdglError, match="--task classes"):
            read_pairs(NLI, ReadOptions(skip_bad_rows=skips))
    with pytest.raises(LetdglError, match=r"line 5 has no label.*--skip-bad-rows"):
        read_pairs(NLI, ReadOptions(task="classes"))
    file = read_pairs(NLI, ReadOptions(task="classes", skip_bad_rows=True))
    labels = [file.task.as_written(pair.target) for pair in file.pairs]
    assert labels[:4] == ["entailment", "contradiction", "neutral", "entailment"] and len(labels) == 5


def test_grades_name_the_flag_and_spellings_of_one_class_are_one():
    with pytest.raises(LetdglError, match="--task grades"):
        read_pairs(INPUTS / "pairs" / "graded.tsv")
    rows = [("text_a", "text_b", "label"), *(("甲", "乙", each) for each in ("Yes ", "yes", "yes", 2, "2.0"))]
    assert read_pairs(write_pairs("a.tsv", rows), ReadOptions(task="classes")).task.classes == ("2", "yes")
    with pytest.raises(LetdglError, match="line 2 has label Yes, but --task grades needs a number"):
        read_pairs("a.tsv", ReadOptions(task="grades"))


def test_classes_are_learnt_and_kept_by_name_whichever_a_file_has(cli, runs):
    run, some = runs / "classes", write_pairs("some.tsv", rows_of("classes", "在好"))
    assert cli("eval", run, some, "--json").json() == {"pairs": 24, "accuracy": 1, "macro_f1": 1}
    wrong = write_pairs(
        "wrong.tsv", [(a, b, "neutral" if at < 9 else c) for at, (a, b, c) in enumerate(rows_of("classes"))]
    )
    cli("predict", run, wrong, "--out", "out.csv").ok()
    table = pd.read_csv("out.csv")
    assert table["prediction"].tolist() == [label for *_, label in rows_of("classes")]
    assert table.filter(like="score_").sum(axis=1).tolist() == pytest.approx([1] * 36, abs=1e-4)
    expected = f1_score(table.iloc[:, 2], table["prediction"], average="macro")
    assert cli("eval", run, wrong, "--json").json()["macro_f1"] == pytest.approx(expected) != 1
    assert "the class other, which" in cli("eval", run, write_pairs("new.tsv", [(*PAIR, "other")])).refusal()

    matcher, dataset = Matcher.load(run), GraphDataset(runs / "classes-cache")
    explained = cli("explain", run, *PAIR, "--json").json()
    assert explained["prediction"] == "contradiction" and "is_match" not in explained
    assert list(explained["probabilities"].values()) == pytest.approx(matcher.predict(PAIR), abs=1e-5)
    assert [dataset.task.classes[label] for _, label in dataset[:3]] == dataset.pairs()["label"][:3].tolist()
    summary = cli("inspect", runs / "classes-cache", "--json").json()
    assert (summary["task"], summary["labels"]) == ("classes", dict.fromkeys(matcher.task.classes, 12))


def test_grades_are_learnt_on_their_own_scale(cli, runs):
    run, rows = runs / "grades", rows_of("grades")
    scores, grades = Matcher.load(run).predict([row[:2] for row in rows]), [row[2] for row in rows]
    assert np.abs(scores - grades).mean() < 0.6 and scores.min() > 1 and scores.max() > 4.5
    found = cli("eval", run, runs / "grades-cache", "--against", run, "--json").json()
    assert found["spearman"] == pytest.approx(spearmanr(scores, grades)[0], abs=0.01)
    assert found["pearson"] == pytest.approx(pearsonr(scores, grades)[0]) and found["against"][
        "interval"
    ] == [0, 0]
    assert cli("inspect", runs / "grades-cache", "--pair", 1, "--json").json()["label"] == 2.4
    assert cli("explain", run, *PAIR, "--json").json()["score"] == pytest.approx(scores[2], abs=1e-4)


@pytest.mark.parametrize(
    ("task", "wrong", "shown"), [("classes", "entailment", "contradiction"), ("grades", 5, "1.")]
)
def test_the_pages_show_the_tasks_labels(cli, runs, open_page, task, wrong, shown):
    pairs = write_pairs("pairs.tsv", [*rows_of(task)[:2], (*PAIR, wrong)])
    cli("eval", runs / task, pairs, "--html", "eval.html").ok()
    page = ready(open_page("eval.html"))
    assert faults_at_both_widths(page) == []
    assert follow(page, page.locator("a.headline")) == [2] and page.locator(".why").count() == 1
    assert str(wrong) in texts(page, ".pair h3")[0] and f"scored {shown}" in texts(page, ".pair h3")[0]
    cli("inspect", runs / f"{task}-cache", "--html", "cache.html").ok()
    page = ready(open_page("cache.html"))
    assert follow(page, page.get_by_role("link", name=f"12 × {wrong}")) == list(range(0, 36, 3))
    assert shown in cli("explain", runs / task, *PAIR, "--html", "why.html").ok().stdout.splitlines()[0]
    assert shown in texts(open_page("why.html"), "h1")[0]


def test_what_needs_a_match_says_so(cli, runs, tiny_cache):
    run, cache = runs / "classes", runs / "classes-cache"
    Path("list.txt").write_text("苹果\n手机", encoding="utf-8")
    training = ["train", "--train", cache, "--out", "run"]
    for command in (
        ["duplicates", run, "list.txt"],
        ["rank", run, "苹果", "list.txt"],
        ["serve", run, "--port", 0],
        [*training, "--model", "aligned"],
        [*training, "--robust"],
    ):
        assert "needs to tell which pairs match, and here the task is classes" in cli(*command).refusal()
    assert "task is classes" in cli("eval", run, tiny_cache).refusal()
    assert "takes accuracy, macro_f1" in cli(*training, "--metric", "auc").refusal()


def test_a_run_goes_on_with_its_task_and_an_experiment_reports_it(cli, runs):
    pairs = write_pairs("two.tsv", rows_of("classes", "在好"))
    cli(
        "train",
        "--train",
        pairs,
        "--dev",
        pairs,
        "--init-from",
        runs / "classes",
        "--epochs",
        1,
        "--out",
        "run",
    ).ok()
    assert len(Matcher.load("run").task.classes) == 3
    data = ["--train", runs / "grades-cache", "--dev", runs / "grades.tsv", "--seed", 0, "--epochs", 1]
    assert (
        "| Config | Seeds | Spearman on dev | Spearman | Pearson |"
        in cli("experiment", "bilstm", *data).ok().stdout
    )
