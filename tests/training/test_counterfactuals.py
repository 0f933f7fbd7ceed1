import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.graph.pairing import merged, side_by_side
from letdgl.models.let.batching import encoder_batch
from letdgl.models.let.config import LetConfig
from letdgl.models.let.marks import MARKS
from letdgl.runtime.run import RUN_FORMAT, Run
from letdgl.training.counterfactuals.fluency import load_fluency
from letdgl.training.counterfactuals.making import counterfactuals
from tests.support.commands import finish, kill_at, start_child
from tests.support.samples import DEMO, write_pairs

SENSES = {
    **dict.fromkeys(["北京", "上海"], ("地方", "专")),
    **dict.fromkeys(["删除", "去除", "删", "去"], ("消除",)),
    "购买": ("买",),
    "高": ("高",),
    "低": ("低",),
    "出售": ("卖",),
    "照片": ("图像",),
    "密码": ("符号",),
}
TEXTS = [
    "北京到上海",
    "第3天",
    "购买",
    "他不喜欢",
    "我喜欢",
    "北京和上海",
    "删除照片",
    "删除密码",
    "马",
    "北京到上海多远",
]


def marks_of(pair, recipe):
    texts = side_by_side(pair, recipe)
    return encoder_batch(merged(texts), [texts.texts], recipe, LetConfig(marks=True), may_share=False).marks


@pytest.fixture
def build(cli, recipe_flags):
    lines = (json.dumps({"word": word, "senses": [sense]}) for word, sense in SENSES.items())
    Path("senses.jsonl").write_text("\n".join(lines))

    def run(pairs):
        flags = [*recipe_flags[2:], "--lexicon", "senses.jsonl", "--segmenters", "jieba"]
        shutil.rmtree("cache", ignore_errors=True)
        pairs = list(pairs)
        header = ("text_a", "text_b", "label")[: len(pairs[0])]
        cli("build", write_pairs("pairs.tsv", [header, *pairs]), *flags, "--out", "cache").ok()
        return Cache(Path("cache"))

    return run


@pytest.fixture
def made(build):
    cache = build(zip(TEXTS[:5], TEXTS[5:], strict=True))
    return lambda fluency=None: counterfactuals(
        Corpus.of([cache]), cache.recipe, (100, 100), fluency=fluency, seed=0
    )


def test_each_kind_has_its_label_and_needs_no_labels(made):
    found = made()
    assert {
        ("购买", "出售", 0, "contrary"),
        ("删除照片", "删除密码", 0, "other word"),
        ("北京到上海", "上海到北京", 0, "roles"),
        ("我喜欢", "我不喜欢", 0, "negation"),
        ("删除照片", "去除照片", 1, "synonym"),
        ("删除密码", "删除密马", 1, "slip"),
        ("第3天", "第三天", 1, "numeral"),
        ("北京和上海", "上海和北京", 1, "sides"),
    } <= {*found, *((b, a, *rest) for a, b, *rest in found)}
    assert {each.text_b for each in found if each.kind == "number"} <= {f"第{digit}天" for digit in "124"}
    assert not [each for each in found if each.text_b == "上海到北京多远" and not each.label]
    assert len({frozenset(each[:2]) for each in found}) == len(found) and made() == found


def test_each_exchange_that_changes_the_meaning_has_one_that_keeps_it(build):
    cache = build(
        [
            ("北京的火车", "上海的照片"),
            ("密码要多久", "工资高吗"),
            ("工资低吗", "他不喜欢"),
            ("你喜欢吗", "马"),
        ]
    )
    found = counterfactuals(
        Corpus.of([cache]), cache.recipe, (400, 400), fluency=lambda texts, _: np.zeros(len(texts)), seed=0
    )

    def edits(kind, label):
        """Names stand as A and B, in the order of the first text."""
        own = [(a, b) for a, b, *rest in found if rest == [label, kind]]
        return {f"{a} {b}".replace(a[:2], "A").replace(a[3:5], "B") for a, b in own}

    assert "A到B火车 B到A火车" in edits("route", 0)
    assert edits("distance", 1) & {"A到B多久 B到A多久", "A离B多久 B离A多久"}
    assert not any("多久" in each for each in edits("route", 0))
    assert edits("comparison", 0) & {"A比B高吗 B比A高吗", "A比B高吗 A比B低吗"}
    assert "A比B高吗 B比A低吗" in edits("mirrored", 1)
    assert ("你喜欢吗", "你喜不喜欢", 1, "either way") in found


def test_a_person_takes_a_pronouns_place_where_names_are_joined(build):
    cache = build([("刘德华", "周杰伦"), ("他喜欢照片", "马")])

    def names(fluency):
        found = counterfactuals(Corpus.of([cache]), cache.recipe, (400, 0), fluency=fluency, seed=0)
        return {(a, b) for a, b, _, kind in found if kind == "name" and a.endswith("喜欢照片")}

    changed = {"刘德华": ("周德华", "刘德伦"), "周杰伦": ("刘杰伦", "周杰华")}
    possible = {(f"{one}喜欢照片", f"{other}喜欢照片") for one in changed for other in changed[one]}
    assert set() < names(lambda texts, _: np.zeros(len(texts))) <= possible
    assert not names(None)


def test_a_pair_that_the_corpus_has_is_not_made_again(build):
    cache = build([("出售", "购买")])
    assert counterfactuals(Corpus.of([cache]), cache.recipe, (9, 0), fluency=None, seed=0) == []


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("number", "第3天{}", "第25天{}"),
        ("name", "北京的{}", "上海的{}"),
        ("contrary", "购买{}", "出售{}"),
        ("negation", "我不喜欢{}", "我喜欢{}"),
        ("roles", "北京到上海的{}", "上海到北京的{}"),
    ],
)
def test_no_non_match_is_made_of_a_kind_that_the_corpus_mostly_accepts(build, kind, a, b):
    things = ["火车", "飞机", "汽车", "天气", "照片", "工资", "手机", "电脑", "地图", "新闻", "衣服"]
    others = [(a.format("音乐"), "马", 0), (b.format("电影"), "马", 0)]

    def kinds(n_matches):
        labelled = [(a.format(each), b.format(each), int(at < n_matches)) for at, each in enumerate(things)]
        cache = build(labelled + others)
        made = counterfactuals(Corpus.of([cache]), cache.recipe, (200, 0), fluency=None, seed=0)
        return {each.kind for each in made}

    assert kinds(5) - kinds(6) == {kind}


def test_what_reads_badly_is_dropped_and_only_the_new_characters_are_judged(made):
    judged = []

    def fluency(texts, spans):
        judged.extend(text[start:end] for text, (start, end) in zip(texts, spans, strict=True))
        return np.array([-20.0 if "出售" in text else 0 for text in texts])

    kinds = {each.kind for each in made(fluency)}
    assert "contrary" not in kinds and "synonym" in kinds and {"出售", "去", "不"} <= set(judged)


def test_fluency_is_the_masked_characters_log_probability(tiny_encoder, tiny_recipe):
    from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

    assert load_fluency(str(tiny_encoder), tiny_recipe.normalise, torch.device("cpu")) is None
    model = AutoModelForMaskedLM.from_config(AutoConfig.from_pretrained(tiny_encoder)).eval()
    model.save_pretrained(shutil.copytree(tiny_encoder, "masked"))
    tokenizer = AutoTokenizer.from_pretrained("masked")
    logits = model(**tokenizer("怎么[MASK][MASK]呢", return_tensors="pt")).logits[0].log_softmax(-1)
    expected = logits[[3, 4], tokenizer.convert_tokens_to_ids(list("退款"))].mean().item()
    found = load_fluency("masked", tiny_recipe.normalise, torch.device("cpu"))(
        ["怎么退款呢", "好"], [(2, 4), (0, 1)]
    )
    assert found[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("a", "b", "marked"),
    [
        ("北京到上海的票", "上海到北京的票", {"exchanged": "北京上海上海北京"}),
        ("北京和上海", "上海和北京", {}),
        ("选3、5可以吗", "选35可以吗", {"contrary": "3535"}),
        ("选3、5可以吗", "选3、6可以吗", {"contrary": "56"}),
        ("北京到上海多远", "上海到北京多远", {}),
        ("怎么购买", "怎么出售", {"contrary": "购买出售"}),
        ("北京比上海高", "上海比北京低", {"same sense": "高低"}),
        ("北京到上海票价高", "上海到北京票价低", {"exchanged": "北京上海上海北京", "contrary": "高低"}),
        ("北京比上海高3米", "上海比北京高5米", {"exchanged": "北京上海上海北京", "contrary": "3米5米"}),
        ("六十除二", "六除二", {"contrary": "六十六"}),
        ("第3天", "第三天", {}),
        ("八除二", "八除八", {"contrary": "二八"}),
        ("北京到上海要多久", "上海到北京要多久", {}),
        ("删除密码", "去除密码", {"same sense": "删除去除"}),
        ("删除密码", "删除密马", {"same sound": "密码密马"}),
        ("看照片", "看密码", {}),
    ],
)
def test_marks_lie_on_the_tokens_of_related_words(build, a, b, marked):
    cache = build([(a, b)])
    marks = marks_of(cache.table(0), cache.recipe)
    found = {name: "".join(np.array(list(a + b))[own > 0]) for name, own in zip(MARKS, marks.T, strict=True)}
    assert {name: text for name, text in found.items() if text} == marked


def test_the_file_tests_a_run_by_kind_and_is_not_overwritten(cli, tiny_cache, tiny_run):
    command = ["counterfactuals", tiny_cache, "--out", "edits.tsv", "--count", 40]
    assert "predicts no masked words" in cli(*command).ok().stderr
    kinds = pd.read_csv("edits.tsv", sep="\t")["kind"].value_counts().to_dict()
    by = cli("eval", tiny_run, "edits.tsv", "--by", "kind", "--json").json()["by"]
    assert sum(kinds.values()) == 40 and {kind: each["pairs"] for kind, each in by.items()} == kinds
    assert "--overwrite" in cli(*command).refusal()


def test_robust_goes_on_from_a_plain_run_and_its_marks_act_in_every_precision(cli, tiny_cache, tiny_run):
    flags = ["--init-from", tiny_run, "--epochs", 1, "--robust", "--out", "run"]
    cli("train", "--train", tiny_cache, "--dev", DEMO / "dev.tsv", *flags).ok()
    plain, robust = Run(tiny_run).index, Run(Path("run")).index
    assert robust.model.marks and not plain.model.marks
    assert robust.data["train"].pairs == pytest.approx(len(Cache(tiny_cache)) * 7 / 5, abs=2)
    pair = ("explain", "run", "北京到上海", "上海到北京", "--json", "--precision")
    exact = cli(*pair, "fp32").json()["score"]
    model = Run(Path("run")).load_model()
    table = Cache(tiny_cache).table(0)
    before = model.logits(table)
    model.marks.vectors.data.zero_()
    has_marks = np.array([marks_of(table.take([at]), model.recipe).any() for at in range(len(table))])
    assert has_marks.any() and ((model.logits(table) != before) == has_marks).all()
    assert cli(*pair, "int8").json()["score"] == pytest.approx(exact, abs=0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
def test_a_run_that_an_earlier_release_began_with_its_own_near_misses_is_resumed(
    cli, tiny_cache, aligned_run
):
    command = [
        "train",
        "--train",
        tiny_cache,
        "--init-from",
        aligned_run,
        "--epochs",
        1,
        "--batch-size",
        8,
        "--out",
        "run",
    ]
    point = kill_at("letdgl.training.step.Stepper.update", 3)
    assert finish(start_child(*command, "--checkpoint-minutes", 0, signal_at=point)) < 0
    earlier = Run(Path("run")).index.model_copy(update={"data": {}, "data_digest": "with its hard negatives"})
    RUN_FORMAT.write_index(Path("run"), earlier)
    assert "cannot be checked" in cli(*command, "--resume").ok().stderr and Run(Path("run")).index.finished
