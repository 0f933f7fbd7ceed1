from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from scipy import sparse
from scipy.special import expit

from letdgl import Faq, LetdglError
from letdgl_faq.index.open_index import Index
from letdgl_faq.scoring import ridge
from letdgl_faq.scoring.confidence import IS_RIGHT
from letdgl_faq.scoring.ranking import rank
from letdgl_faq.scoring.similarity import Vectors
from tests.support.samples import FAQ_DEMO, INPUTS, write_pairs
from tests.support.strategies import odd_texts, questions

WORDS = pd.DataFrame(
    [("顺丰", "same", "SF"), ("总馆", "different", "分馆")], columns=["word", "relation", "other"]
)
BRANCHES = pd.DataFrame(
    [
        ("总馆几点开门", "八点"),
        ("几点开始营业", "八点"),
        ("分馆怎么走", "坐地铁"),
        ("总馆怎么走", "坐地铁"),
        ("可以发顺丰吗", "可以"),
    ],
    columns=["question", "answer"],
)


@pytest.fixture(scope="module", params=[None, FAQ_DEMO / "log.tsv"], ids=["plain", "logged"])
def shop(request, tmp_path_factory, model):
    out = tmp_path_factory.mktemp("shop") / "index"
    return Faq.build(FAQ_DEMO / "faq.tsv", out, run=model, log=request.param, words=WORDS)


@settings(max_examples=40)
@given(query=questions | odd_texts)
@example(query="发SF吗？ 发SF吗")
@example(query="退款" * 400)
@example(query="一万元，" * 2500)
def test_a_reply_agrees_with_itself_and_its_spans_slice_the_typed_texts(shop, query):
    reply = shop.ask(query, top=7)
    results = reply["results"]
    assert (
        reply["is_match"]
        == (reply["verdict"] == "answer")
        == any(r["score"] >= shop.threshold for r in results)
    )
    assert bool(reply["suggestions"]) == (reply["verdict"] == "suggest") and len(reply["suggestions"]) <= 3
    assert all(each in results for each in reply["suggestions"])
    assert shop.ask(query, top=7, reasons=False)["verdict"] == reply["verdict"]
    assert len({each["entry"] for each in results}) == len(results) == 7 * any(map(str.isalnum, query))
    for each in results:
        assert each["score"] == pytest.approx(expit(each["logit"]), abs=1e-6)
        typed = {"query": query, "wording": each["wording"]}
        assert all(typed[word["side"]][word["start"] : word["end"]] == word["text"] for word in each["words"])


@pytest.mark.parametrize("query", ["发票抬头写错了", "退的钱什么时候回来", "快递 3 天了还没到，急"])
def test_the_querys_terms_are_what_its_value_adds_to_the_logit(model, query):
    """The base is what the terms leave, so it is held against the logit of an entry with no value."""
    faq = Faq.build(FAQ_DEMO / "faq.tsv", "index", run=model)
    faq.threshold = 1  # so that no check holds an entry back
    search = Index.load(Path("index")).search
    (ranking,) = rank(search, list(search.encoder.encode([query], {}).values()), 3)
    for result, candidate in zip(faq.ask(query)["results"], ranking.candidates, strict=False):
        assert candidate.features.value > 0.01
        assert result["base"] == pytest.approx(IS_RIGHT.logit(candidate.features._replace(value=0)), abs=0.02)
        assert sum(word["term"] for word in result["words"]) > 0.2


def test_every_member_of_the_facade_has_a_docstring_for_the_reference():
    assert [name for name in vars(Faq) if name[0] != "_" and not getattr(Faq, name).__doc__] == []


def test_the_words_that_put_the_winner_ahead_are_named(shop):
    winner, *others = shop.ask("请问发票怎么开")["results"]
    assert winner["question"] == "怎么开发票" and winner["behind_on"] == []
    assert all("发票" in [word["text"] for word in each["behind_on"]] for each in others)


def test_its_own_wordings_are_answered_and_a_message_without_content_is_not(shop):
    entries = shop.entries
    answers = shop.ask_many([f"{entry.wordings[0]}？" for entry in entries])
    assert [answer["answer"] for answer in answers] == [entry.answer for entry in entries]
    for query in ("？？？", "", " \u200b", "😀"):
        assert shop.ask(query) | {"threshold": 0} == {
            "query": query,
            "verdict": "none",
            "is_match": False,
            "answer": None,
            "suggestions": [],
            "reason": "The message has no letter or digit.",
            "cause": "no_text",
            "difference": None,
            "threshold": 0,
            "results": [],
        }


@pytest.mark.parametrize(
    ("query", "top", "message"), [(None, 3, "not a string"), ("长" * 10_001, 3, "limit"), ("好", 0, "from 1")]
)
def test_a_bad_query_is_refused(shop, query, top, message):
    with pytest.raises(LetdglError, match=message):
        shop.ask(query, top)


def test_a_correction_governs_the_whole_score(model):
    before = Faq.build(BRANCHES, "index", run=model)
    after = Faq.load("index", words=WORDS)

    def logits(faq, query):
        return {each["answer"]: each["logit"] for each in faq.ask(query)["results"]}

    assert logits(after, "发sf可以吗") == pytest.approx(logits(after, "发顺丰可以吗"), abs=1e-4)
    assert logits(before, "发sf可以吗")["可以"] < logits(before, "发顺丰可以吗")["可以"] - 0.5
    # The entry is about 总馆 even by the wording that does not say so, and the other one is about both.
    assert (
        before.ask("分馆几点开始营业")["answer"] == "八点" and not after.ask("分馆几点开始营业")["is_match"]
    )
    assert after.ask("分馆怎么走啊")["answer"] == "坐地铁"
    assert after.ask("几点营业")["answer"] == before.ask("几点营业")["answer"] == "八点"


@pytest.mark.parametrize(
    "name",
    [
        "similar-in-a-cell.csv",
        "lines-in-a-cell.csv",
        "noted-headers.csv",
        "a-column-each.csv",
        "a-row-each.tsv",
        "lists.jsonl",
        "merged-cells.xlsx",
    ],
)
def test_every_layout_gives_the_same_answer(cli, model, name):
    report = cli("faq", "build", INPUTS / "faq" / name, "--run", model, "--out", "index", "--json").json()
    assert (report["entries"], report["wordings"]) == (3, 9)
    answer = cli("faq", "ask", "index", "读者卡不见了", "--json").json()
    best = answer["results"][0]
    assert answer["is_match"] and (best["question"], best["wording"], best["answer"]) == (
        "借书证丢了怎么办",
        "读者卡不见了",
        "请到一楼服务台补办。",
    )


def test_a_sheet_may_lack_answers_or_have_one_entry(cli, model):
    build = ["faq", "build", "--run", model, "--out", "index", "--json"]
    some = cli(*build, INPUTS / "faq" / "some-answers-missing.tsv")
    assert some.json()["entries"] == 4 and "No answer is given for 2 of 4" in some.stderr
    assert cli(*build, "--yes", INPUTS / "faq" / "no-header.txt").json()["entries"] == 4
    assert cli("faq", "ask", "index", "是否可以续借").ok().stdout.startswith("是否可以续借\n")
    cli(
        *build,
        "--yes",
        write_pairs("one.tsv", [("question", "answer", "分类"), ("怎么退款", "联系客服", "售后")]),
    ).ok()
    assert cli("faq", "ask", "index", "怎么退款").ok().stdout.startswith("联系客服\n分类: 售后\n")


@pytest.mark.parametrize("most_rows", [2000, 0], ids=["whole", "neighbours"])
def test_a_value_is_kernel_ridge_without_the_rows_left_out(monkeypatch, most_rows):
    from sklearn.kernel_ridge import KernelRidge

    monkeypatch.setattr(ridge, "MOST_ROWS", most_rows)
    monkeypatch.setattr(ridge, "_NEAREST_SHARE", 0)
    dense, owners = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32) / 3, np.arange(30) // 5
    kernel, kept = dense @ dense.T, np.arange(2, 30)
    expected = KernelRidge(alpha=ridge.RIDGE, kernel="precomputed")
    expected.fit(kernel[np.ix_(kept, kept)], np.eye(6)[owners[kept]])
    to_all = np.where(np.arange(30) < 2, -np.inf, kernel[0])
    vectors = Vectors(sparse.csr_array((30, 1), dtype=np.float32), dense)
    fit = ridge.KernelRidge(vectors, owners, np.ones(30, bool)).fit(to_all)
    assert fit.values == pytest.approx(expected.predict(kernel[:1, kept])[0][fit.entries], abs=1e-4)


def test_a_huge_entry_does_not_crowd_out_the_others(faq_of):
    entries = [tuple(row) for row in pd.read_csv(FAQ_DEMO / "faq.tsv", sep="\t").to_numpy()]
    queries = [question[1:] + "呢" for question, _ in entries]
    characters = sorted(set("".join(queries)))
    chat = [("".join(row), "闲聊") for row in np.random.default_rng(0).choice(characters, (600, 8))]
    replies = faq_of(entries + chat).ask_many(queries)
    assert [reply["results"][0]["answer"] for reply in replies] == [answer for _, answer in entries]
