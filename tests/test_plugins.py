import json
from pathlib import Path

import pytest
import torch

import letdgl
from letdgl import GraphDataset, LetdglError, Matcher
from tests.report.reading import ready, texts, word
from tests.support.samples import DEMO, folder_content, write_pairs

pytestmark = pytest.mark.usefixtures("forget_plugins")
CODE = """
import letdgl

@letdgl.segmenter("twos", version="1")
def twos(text):
    return [(start, start + 2) for start in range(0, len(text) - 1, 2)]

@letdgl.annotator("size", version="1")
def size(text, words):
    return [len(word.text) for word in words]

@letdgl.annotator("fruit", version="1", values=["apple"])
def fruit(text, words):
    return ["apple" if word.text == "苹果" else None for word in words]

@letdgl.annotator("twin", version="1", edges=True)
def twin(text, words):
    return [(i, j) for j, b in enumerate(words) for i, a in enumerate(words[:j]) if a.text == b.text]
"""
ROWS = [("买苹果苹果", "手机", 1), ("苹果" * 10, "退货的理由" * 2, 0), ("好", "天气", 0)]


@pytest.fixture
def build(cli, recipe_flags):
    def run(code=CODE, out="cache"):
        Path("mine.py").write_text(code, encoding="utf-8")
        own = ["--segmenters", "jieba,twos", "--annotators", "size,fruit,twin", "--max-tokens", 24]
        return cli(
            "build", write_pairs("pairs.tsv", ROWS), "--code", "mine.py", *recipe_flags, *own, "--out", out
        )

    return run


def test_a_cache_of_plugins_inspects_and_trains_without_them(cli, build, forget_plugins, open_page):
    build().ok()
    forget_plugins()
    assert not any(b"mine.py" in content for content in folder_content("cache").values())
    words = cli("inspect", "cache", "--pair", 0, "--json").json()["a"]["words"]
    assert [(each["text"], each["segmenters"], *each["annotations"].values()) for each in words] == [
        ("买", ["jieba"], None, 1, []),
        ("买苹", ["twos"], None, 2, []),
        ("苹果", ["jieba"], "apple", 2, [4]),
        ("果苹", ["twos"], None, 2, []),
        ("苹果", ["jieba"], "apple", 2, []),
        ("果", ["twos"], None, 1, []),
    ]
    assert "apple" in cli("inspect", "cache", "--pair", 0).ok().stdout
    summary = cli("inspect", "cache", "--json", "--html", "page.html").json()
    assert (
        summary["recipe"]["annotators"] == "fruit 1, size 1, twin 1"
        and "twos" in summary["words"]["segmenters"]
    )
    page = ready(open_page("page.html"))
    page.fill("#search", "买")
    word(page, "苹果").click()
    assert "fruit: apple · size: 2 · twin: →苹果" in texts(page, ".panel")[0]

    cli("train", "--train", "cache", "--dev", "cache", "--epochs", 1, "--out", "run").ok()
    cli("eval", "run", "cache").ok()
    assert "--code FILE.py" in cli("eval", "run", "pairs.tsv", "--columns", "2,1,3").refusal()
    assert (
        cli("explain", "run", "苹果", "好", "--code", "mine.py", "--json").json()["a"]["words"][0][
            "annotations"
        ]["size"]
        == 2
    )


def test_annotations_reach_the_batch_also_of_a_pair_that_is_cut(build):
    build().ok()
    dataset, seen = GraphDataset("cache"), {}
    model = letdgl.Let.for_dataset(dataset)
    model.annotations.register_forward_pre_hook(
        lambda _, given: seen.update(given[2], twin=given[0]["word", "twin", "word"])
    )
    graph, _ = letdgl.collate(dataset[1:])
    model(graph)
    # Of its ten 苹果, the cut leaves five and a half. The clipped one keeps its annotations.
    assert seen["fruit"].tolist()[:7] == [1] * 6 + [0] and seen["fruit"].sum() == 6
    assert (seen["twin"].receivers < 6).sum() == 15 and torch.equal(
        seen["size"], graph.nodes["word"].data["size"]
    )


def test_a_version_is_part_of_the_recipe(cli, build, forget_plugins):
    build().ok()
    cli(
        "init",
        "--code",
        "mine.py",
        "--segmenters",
        "twos",
        "--annotators",
        "twin",
        "--lexicon",
        "none",
        "--encoder",
        GraphDataset("cache").encoder,
        "--out",
        "aligned",
    ).ok()
    assert Matcher.load("aligned").predict(["你好，请问怎么退货", "怎么退货"]) > 0.5
    forget_plugins()
    build(CODE.replace('"twin", version="1"', '"twin", version="2"'), out="newer").ok()
    assert (
        "annotators (fruit 1"
        in cli(
            "train", "--train", "cache", "--dev", "newer", "--out", "run", "--annotators", "size,fruit,twin"
        ).refusal()
    )
    with pytest.raises(LetdglError, match="version 1 of the annotator twin, and the code has version 2"):
        Matcher.load("aligned")


def test_an_edited_plugin_builds_again_under_the_same_version(build, forget_plugins):
    code = CODE.replace("len(word.text)", "weight(word)") + "def weight(word):\n    return 2\n"
    build(code).ok()
    forget_plugins()
    assert "up to date" in build(code + "def unused():\n    return 1  # a remark\n").ok().stderr
    forget_plugins()
    build(code.replace("return 2", "return 33")).ok()
    assert set(GraphDataset("cache")[0][0].nodes["word"].data["size"].tolist()) == {33}


def test_an_experiment_trains_only_the_model_whose_code_was_edited(cli, tiny_cache, forget_plugins):
    Path("list.toml").write_text('seeds = [0]\n[variants]\nLET = {}\nmine = { model.kind = "mine" }\n')
    code = """
import letdgl

@letdgl.model("mine", version="1")
class Mine(letdgl.Let):
    def compare(self, states, pairs):
        return super().compare(states, pairs) + SHIFT
"""
    for shift, runs in ((1, 2), (1, 2), (10, 3)):
        forget_plugins()
        Path("mine.py").write_text(f"{code}SHIFT = {shift}\n")
        data = ["--train", tiny_cache, "--dev", tiny_cache, "--epochs", 1]
        cli("experiment", "list.toml", "--code", "mine.py", *data).ok()
        assert len(list(Path("experiments/runs").glob("*/run.json"))) == runs


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("start + 2)", "start + 9)", "twos gave the span"),
        ("[len(word.text) for word in words]", "[1]", "size gave 1 values for"),
        ("len(word.text)", "word.text", "register it with values="),
        ('"apple" if', '"pear" if', "'pear', which is not among its values"),
        ("(i, j) for", "(i, -1) for", "twin gave the edge"),
        ('"size"', '"start"', "cannot name"),
    ],
)
def test_a_plugins_fault_is_named(build, right, wrong, message):
    assert message in build(CODE.replace(right, wrong)).refusal()


def test_an_installed_package_registers_through_its_entry_point(cli, recipe_flags, monkeypatch, tmp_path):
    Path("own_segmenters.py").write_text(
        'import letdgl\nletdgl.segmenter("whole", version="1")(lambda text: [text])'
    )
    Path("own-1.dist-info").mkdir()
    Path("own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1\n")
    Path("own-1.dist-info/entry_points.txt").write_text("[letdgl.plugins]\nown = own_segmenters\n")
    monkeypatch.syspath_prepend(tmp_path)
    letdgl.plugins._load_entry_points.cache_clear()
    cli(
        "build", write_pairs("pairs.tsv", ROWS), *recipe_flags, "--segmenters", "whole", "--out", "cache"
    ).ok()
    assert "买苹果苹果" in GraphDataset("cache").words()["word"].tolist()
    assert json.loads(Path("cache/recipe/recipe.json").read_text())["segmenters"] == {"whole": "1"}


@pytest.mark.parametrize(
    "command", [["fetch", "data"], ["init", "--out", "run"], ["build", DEMO / "dev.tsv"]]
)
def test_a_misspelt_segmenter_is_named_before_any_download(cli, command):
    assert "No segmenter is called 'pkseg'" in cli(*command, "--segmenters", "jieba,pkseg").refusal()
