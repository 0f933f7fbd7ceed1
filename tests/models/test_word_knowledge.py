"""The tiny encoder knows no Chinese, so these test what is known of the words whatever the cosines are."""

import json
from pathlib import Path

import pytest

from letdgl import Matcher
from letdgl.graph.assembly import Assembler
from letdgl.models.aligned.calibration import scale_factor
from letdgl.models.aligned.model import Aligned
from letdgl.report.summaries.reasons import word_rows
from letdgl.runtime.run import Run
from letdgl.tables.pairs import Pair
from tests.support.samples import write_pairs

LONG = "这是一段很长的说明" * 20


@pytest.fixture(scope="module")
def matcher(aligned_run):
    return Matcher.load(aligned_run, precision="fp32")


@pytest.mark.parametrize(
    "pair",
    [
        ("三个月的利息是多少", "3个月的利息是多少"),
        ("十二月五日能到吗", "12月5日能到吗"),
        ("零下五度能用吗", "-5度能用吗"),
        ("你好，请问怎么退货？谢谢", "怎么退货"),
        ("怎么申请退宽", "怎么申请退款"),
        ("怎么申请tuikuan", "怎么申请退款"),
        ("在吗？两千元能退宽吗", "2000元能退款吗"),
    ],
)
def test_what_is_only_typed_otherwise_scores_as_the_text_itself(matcher, pair):
    scores = matcher.predict([pair, pair[::-1], (pair[1], pair[1])])
    assert scores[:2] == pytest.approx([scores[2]] * 2, abs=1e-4)
    found = matcher.explain(*pair)
    assert found.score == pytest.approx(scores[0], abs=1e-4)
    assert all(found.a.text[word.start : word.end] == word.text for word in found.a.words)
    assert {i for word in found.a.words for i in range(word.start, word.end)} == set(range(len(pair[0])))
    assert [len(row) for row in found.a.cross_attention] == [len(found.b.tokens)] * len(found.a.tokens)


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("温度-5度能用吗", "温度5度能用吗", "-5度 and 5度: another number"),
        ("体温>38度怎么办", "体温<38度怎么办", ">38度 and <38度: another number"),
        ("甲肝能治吗", "乙肝能治吗", "甲肝 and 乙肝: another of a series"),
        ("您好，请问周六营业吗，谢谢", "您好，请问周日营业吗，谢谢", "周六 and 周日: another of a series"),
        ("我骗了同事怎么办", "我被同事骗了怎么办", "骗了 and 被: exchanged roles"),
        ("这个不好用", "这个好用", "不好用 and 好用: a negation"),
        ("我想知道三天以后怎么退", "5天能退款吗", "三天 and 5天: another number"),
    ],
)
def test_the_word_that_differs_stops_a_match_and_is_named(matcher, a, b, reason):
    found = matcher.explain(a, b)
    assert not found.is_match and reason in [word.reason for word in found.a.words if word.cost > 0.3]
    assert matcher.predict((b, a)) == pytest.approx(found.score, abs=1e-4)


@pytest.mark.parametrize("word", ["非常", "无线", "未来", "特别"])
def test_a_word_with_a_negating_character_is_no_negation(matcher, word):
    assert not any(
        "negation" in (each.reason or "") for each in matcher.explain(f"这个{word}好用", "这个好用").a.words
    )


def test_the_reports_say_what_was_known(matcher):
    notes = {
        row.word.text: row.note for row in word_rows(matcher.explain("你好，甲肝能退宽吗", "乙肝能退款吗"))
    }
    assert [notes[word] for word in ("你好，", "甲肝", "退宽")] == [
        "courtesy",
        "another of a series",
        "read as 退款",
    ]


def test_two_slips_for_one_word_do_not_change_places(aligned_run):
    model = Run(aligned_run).load_model()
    read = model.as_read(Assembler(model.recipe).table([Pair("黑飘海藻多少钱", "黑漂海藻多少钱")]))
    assert len(set(read.graphs.texts[read.members[0]])) == 1


def test_texts_that_differ_past_the_cut_do_not_match_and_their_row_says_so(cli, matcher, aligned_run):
    pairs = [(f"{LONG}能退货", f"{LONG}能换货"), (f"{LONG}能退货", f"{LONG}能退货，谢谢"), ("退货", "退货")]
    lines = cli("predict", aligned_run, write_pairs("pairs.tsv", [(*pair, 1) for pair in pairs])).ok().stdout
    cells = [line.split("\t")[-2:] for line in lines.splitlines()]
    assert cells == [["prediction", "truncated"], ["0", "1"], ["1", "1"], ["1", "0"]]
    assert matcher.explain(*pairs[0]).a.words[-1].reason == "the texts differ past the cut"
    Path("list.txt").write_text(f"{LONG}\n退货\n", encoding="utf-8")
    assert cli("rank", aligned_run, "退货", "list.txt").ok().stdout.count("Truncated") == 1
    hits = matcher.rank("退货", [LONG, "退货"])
    assert {hit["corpus_id"]: hit.get("truncated", False) for hit in hits} == {0: True, 1: False}


def test_a_cache_scores_as_its_raw_pairs_do(cli, matcher, aligned_run, recipe_flags):
    pairs = [("你好，三天能退宽吗", "3天能退款吗", 1), ("甲肝疫苗", "乙肝疫苗", 0)]
    cli("build", write_pairs("pairs.tsv", pairs), "--out", "cache", *recipe_flags).ok()
    assert cli("eval", aligned_run, "cache", "--json").json()["accuracy"] == 1


def test_many_pairs_score_as_each_does_alone(matcher):
    texts = [f"第{number}天{verb}吗" for number in range(5) for verb in ("能退", "能换", "不发货")]
    pairs = [(a, b) for a in texts for b in texts]
    assert matcher.predict(pairs)[::19] == pytest.approx(
        [matcher.predict(pair) for pair in pairs[::19]], abs=1e-4
    )


def test_it_needs_no_lexicon(cli, recipe_flags):
    cli("init", *recipe_flags[2:], "--lexicon", "none", "--out", "run").ok()
    found = Matcher.load("run").explain("甲肝疫苗多少钱", "乙肝疫苗多少钱")
    assert not found.is_match and not any(word.senses for word in found.a.words)


def test_a_run_that_names_no_word_knowledge_has_none():
    folder = Path(__file__).parents[1] / "fixtures" / "format-2" / "run"
    assert "word_knowledge" not in json.loads((folder / "run.json").read_text())["model"]
    assert not Run(folder).index.model.word_knowledge


def test_an_encoder_whose_cosines_are_all_high_is_scaled(aligned_run, matcher):
    model = Run(aligned_run).load_model()
    factor = scale_factor(model)
    assert factor > 2 and model.costs.log_scale.exp().item() == pytest.approx(24 * factor, rel=1e-3)
    assert matcher.predict(("明天北京天气怎么样", "申请退款需要什么材料")) < matcher.threshold


def test_duplicates_encodes_a_text_once_whatever_its_courtesy(aligned_run, monkeypatch):
    matcher, encoded, read_ahead = Matcher.load(aligned_run), [], Aligned.read_ahead

    def noted(self, graphs, *arguments, **options):
        encoded.extend({text for text in graphs.texts if text not in self.known_texts})
        read_ahead(self, graphs, *arguments, **options)

    monkeypatch.setattr(Aligned, "read_ahead", noted)
    assert matcher.duplicates(["你好，请问怎么退货？", "明天北京天气如何？", "怎么退货，谢谢"]) == [[0, 2]]
    assert len(encoded) == 2
