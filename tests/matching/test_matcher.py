import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from letdgl import LetdglError, Matcher
from letdgl.graph import assembly
from letdgl.graph.views import view_pair
from letdgl.runtime.run import Run
from letdgl.tables.pairs import Pair, read_pairs
from letdgl.text import lattice
from tests.support import reference
from tests.support.samples import DEMO, INPUTS

PAIRS = [("苹果手机怎么截图", "小米怎么吃最有营养"), ("zzqx", "qqzx"), ("快递到哪了", "我的包裹在哪里")]


@pytest.fixture(scope="module")
def matcher(tiny_run):
    return Matcher.load(str(tiny_run), device="cpu", precision="fp32")


def test_predict_has_the_cross_encoders_shapes(matcher):
    scores = matcher.predict(PAIRS, batch_size=2)
    assert (scores.shape, scores.dtype) == ((3,), np.float32) and len(set(scores)) == 3
    alone = [matcher.predict(pair) for pair in PAIRS]
    assert np.shape(alone[0]) == () and alone == pytest.approx(scores, abs=1e-6)
    assert isinstance(matcher.predict(PAIRS, convert_to_tensor=True), torch.Tensor)
    assert matcher.predict([]).shape == matcher.predict(pd.DataFrame()).shape == (0,)
    assert matcher.rank("你好", []) == matcher.rank("你好", [], shortlist=3) == []


def test_lists_frames_and_files_score_alike_and_as_in_eval(matcher, cli, tiny_run):
    pairs = read_pairs(DEMO / "dev.tsv").pairs
    scores = matcher.predict([pair[:2] for pair in pairs])
    frame = pd.DataFrame({"id": range(60), "问题2": [p.b for p in pairs], "问题1": [p.a for p in pairs]})
    assert (matcher.predict(frame) == scores).all() and (matcher.predict(DEMO / "dev.tsv") == scores).all()
    accuracy = np.mean((scores >= 0.5) == [pair.label for pair in pairs])
    assert (
        cli("eval", tiny_run, DEMO / "dev.tsv", "--json", "--precision", "fp32").json()["accuracy"]
        == accuracy
    )


def test_case_and_width_do_not_change_a_score(matcher):
    assert matcher.predict(("ＩＰｈｏｎｅ６", "手机")) == matcher.predict(("iphone6", "手机"))


def test_hard_texts_score_alone_and_together(matcher):
    pairs = [pair[:2] for pair in read_pairs(INPUTS / "hard-text.tsv").pairs] + [("a\udc80", "长" * 10_000)]
    assert [matcher.predict(pair) for pair in pairs] == pytest.approx(matcher.predict(pairs), abs=1e-6)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([PAIRS[0], ("好", " ")], "pair 1 is empty"),
        (pd.DataFrame({"text_a": ["好", None], "text_b": ["你好", None]}), "index 1 has no text in column 1"),
        ([("好", None)], "None, not a string"),
        ([("好", "好", 1)], "Pair 0 is not two texts"),
        ([("好", "长" * 10_001)], "limit is 10,000"),
    ],
)
def test_a_bad_pair_is_named(matcher, pairs, message):
    with pytest.raises(LetdglError, match=message):
        matcher.predict(pairs)


def test_rank_orders_by_score_and_a_shortlist_keeps_corpus_ids(matcher):
    documents = ["今天天气", "退款多久到账", "你好", "怎么申请退款"]
    scores = matcher.predict([("如何退款", text) for text in documents])
    assert matcher.rank("如何退款", documents, top_k=3) == [
        {"corpus_id": i, "score": pytest.approx(scores[i])} for i in np.argsort(-scores)[:3]
    ]
    short = matcher.rank("如何退款", documents, return_documents=True, shortlist=2)
    assert sorted((hit["corpus_id"], hit["text"]) for hit in short) == [(1, documents[1]), (3, documents[3])]


def test_an_explanation_holds_the_references_attention_and_true_score_changes(matcher, tiny_run, assembler):
    pair, model = Pair(*PAIRS[0], None), Run(tiny_run).load_model()
    explanation = matcher.explain(pair.a, pair.b)
    view, notes = view_pair(assembler.table([pair]), model.recipe), ({}, {})
    score = reference.logit(model, view, notes).sigmoid().item()
    assert explanation.score == pytest.approx(score, abs=1e-6)
    for text, plain, expected in zip((explanation.a, explanation.b), (view.a, view.b), notes, strict=True):
        torch.testing.assert_close(
            [word.sense_weights for word in text.words], expected["senses"], atol=1e-6, rtol=0
        )
        torch.testing.assert_close(
            [token.word_weights for token in text.tokens], expected["words"], atol=1e-6, rtol=0
        )
        torch.testing.assert_close(text.cross_attention, expected["cross"], atol=1e-6, rtol=0)
        assert all(t.word_weights[t.words.index(t.leans_on)] == max(t.word_weights) for t in text.tokens)
        ambiguous = next(i for i, word in enumerate(text.words) if len(word.senses) > 1)
        removed = plain.words[ambiguous].senses.pop()
        change = reference.logit(model, view).sigmoid().item() - score
        plain.words[ambiguous].senses.append(removed)
        assert abs(change) > 1e-6 and text.words[ambiguous].score_changes[-1] == pytest.approx(
            change, abs=3e-7
        )


def test_a_pair_without_senses_is_explained(matcher):
    found = json.loads(json.dumps(matcher.explain("zzqx", "qqzx").to_dict()))
    assert found["score"] == pytest.approx(matcher.predict(PAIRS[1]))
    assert all(word["sense_weights"] == [] for word in found["a"]["words"])


def test_threads_do_not_disturb_each_other(matcher):
    alone, together = [matcher.explain(*pair) for pair in PAIRS], threading.Barrier(len(PAIRS), timeout=30)
    waited = set()

    def wait_once_for_the_others(*_):
        # Every thread has then read its pair, and none has yet asked for its attention.
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            together.wait()

    with (
        matcher._model.classifier.register_forward_hook(wait_once_for_the_others),
        ThreadPoolExecutor(len(PAIRS)) as pool,
    ):
        assert list(pool.map(lambda pair: matcher.explain(*pair), PAIRS)) == alone


def test_user_terms_and_senses_travel_with_the_run(cli, recipe_flags, tiny_config):
    Path("terms.txt").write_text("呗分期", encoding="utf-8")
    Path("own.jsonl").write_text(json.dumps({"word": "呗分期", "senses": [["借入"]]}))
    own = ["--user-dict", "terms.txt", "--lexicon", "own.jsonl", "--config", tiny_config]
    cli(
        "train", "--train", INPUTS / "hard-text.tsv", *recipe_flags, *own, "--batch-size", 1, "--out", "run"
    ).ok()
    Path("terms.txt").unlink()
    Path("own.jsonl").unlink()
    words = cli("explain", "run", "花呗分期", "你好", "--json").json()["a"]["words"]
    assert [(w["senses"], w["sense_weights"]) for w in words if w["text"] == "呗分期"] == [([["借入"]], [1])]


def test_ranking_200_documents_segments_201_texts(tiny_run, monkeypatch):
    segmented = []
    monkeypatch.setattr(lattice, "_REMEMBERED_TEXTS", 0)
    monkeypatch.setattr(assembly, "load_segmenter", lambda _: lambda text: segmented.append(text) or [text])
    monkeypatch.setattr("letdgl.matching.matcher._PAIRS_IN_MEMORY", 64)
    documents = [f"第{number}个问题" for number in range(200)]
    assert len(Matcher.load(tiny_run).rank("如何退款", documents)) == 200
    assert sorted(segmented) == sorted(["如何退款", *documents])


def test_the_cross_encoders_other_arguments_are_taken(matcher):
    scores = matcher.predict(PAIRS, apply_softmax=True, device="cpu")
    logits = matcher.predict(PAIRS, activation_fn=torch.nn.Identity())
    assert torch.from_numpy(logits).sigmoid().numpy() == pytest.approx(scores, abs=1e-6)
    hits = matcher.rank(
        PAIRS[0][0], [PAIRS[0][1]], activation_fn=torch.nn.Identity(), apply_softmax=False, device="cpu"
    )
    assert hits[0]["score"] == pytest.approx(logits[0], abs=1e-5)
    with pytest.raises(LetdglError, match=r"Matcher\.load\(run, device='cuda'\)"):
        matcher.predict(PAIRS, device="cuda")


def test_rank_takes_a_frames_questions_and_not_its_column_names(matcher):
    frame = pd.DataFrame({"answer": ["甲", "乙", "丙"], "question": [pair[0] for pair in PAIRS]})
    assert (
        matcher.rank("快递", frame)
        == matcher.rank("快递", frame["question"])
        == matcher.rank("快递", list(frame["question"]))
    )


def test_the_papers_model_matches_no_texts_whose_difference_was_cut_off(tiny_run):
    matcher, start = Matcher.load(tiny_run), "怎么申请退款" * 15
    same, other = matcher.predict([(f"{start}可以", f"{start}可以。"), (f"{start}可以", f"{start}不行")])
    assert other < 1e-4 < same
    assert matcher.explain(f"{start}可以", f"{start}不行").score == pytest.approx(other, abs=1e-6)


@pytest.mark.parametrize("run", ["tiny_run", "aligned_run"])
def test_no_rule_decides_between_a_short_text_and_a_long_one_that_begins_with_it(request, run):
    found = Matcher.load(request.getfixturevalue(run)).explain(
        "怎么申请退款", "怎么申请退款" + "，我想退货" * 40
    )
    assert found.truncated and "past" not in str(found.to_dict())


def test_the_explanation_says_when_the_cut_decides(cli, tiny_run):
    explain = ["explain", tiny_run, *("怎么申请退款" * 20 + end for end in ("可以", "不行"))]
    found = cli(*explain, "--json", "--html", "page.html").json()
    assert found["differs_past_the_cut"] and found["score"] < 1e-6
    assert "a rule says no match" in " ".join(cli(*explain).ok().stdout.split())
    assert "a rule says no match" in Path("page.html").read_text()
