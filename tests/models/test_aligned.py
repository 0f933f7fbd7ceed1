import threading
from dataclasses import replace

import pytest
from hypothesis import assume, example, given, settings
from scipy.special import expit

from letdgl import Matcher
from letdgl.graph.recipe import Recipe
from letdgl.models.aligned.model import Aligned
from letdgl.models.registry import make_config
from letdgl.progress import Abandoned, abandoned_when
from letdgl.runtime.devices import Runtime
from letdgl.runtime.run import Run
from letdgl.tables.pairs import Pair, read_pairs
from tests.support.samples import DEMO, write_encoder
from tests.support.strategies import odd_texts, questions

PAIRS = [*read_pairs(DEMO / "dev.tsv").pairs[:6], Pair("苹果手机", "苹果怎么吃"), Pair("zzqx", "qqzx")]


@pytest.fixture(scope="module", params=["aligned_run", "trained_aligned_run"])
def matcher(request):
    return Matcher.load(request.getfixturevalue(request.param), precision="fp32")


def aligned_config(encoder, **model):
    return make_config({"model": {"kind": "aligned", "encoder": str(encoder), **model}}).model


@settings(max_examples=40)
@given(a=questions | odd_texts, b=questions)
@example(a="从总馆到分馆", b="从分馆到总馆")
@example(a="苹果手机" * 200, b="苹果")
def test_the_reasons_are_the_score_in_either_order_and_a_text_matches_itself(matcher, tiny_recipe, a, b):
    assume(tiny_recipe.tokenizer.has_token(a))
    found = matcher.explain(a, b)
    costs = [word.cost for text in (found.a, found.b) for word in text.words]
    assert min(costs) >= 0 and found.base - sum(costs) == pytest.approx(found.logit, abs=1e-4)
    forward, backward, itself = matcher.predict([(a, b), (b, a), (a, a)])
    assert [forward, backward] == pytest.approx([expit(found.logit)] * 2, abs=1e-5)
    assert itself >= max(matcher.threshold, forward - 1e-6)
    for own, other in ((found.a, found.b), (found.b, found.a)):
        assert all(own.text[word.start : word.end] == word.text for word in own.words)
        assert all(word.partner in (None, *range(len(other.words))) for word in own.words)


def test_a_word_between_the_same_neighbours_costs_nothing(matcher):
    words = matcher.explain("请问怎么开通自动续借", "请问怎么关闭自动续借").a.words
    assert [word.cost for word in words if word.text in ("请问", "续借")] == [0, 0]
    assert max(words, key=lambda word: word.cost).text in "开通"


def test_a_batch_scores_as_its_pairs_do_alone_on_either_kernel(trained_aligned_run, assembler):
    model, table = Run(trained_aligned_run).load_model(), assembler.table(PAIRS)
    together = model.logits(table)
    assert [model.logits(table.take([row]))[0] for row in range(len(table))] == pytest.approx(
        together, abs=1e-4
    )
    assert model(model.batch(table)).tolist() == pytest.approx(together, abs=1e-4)  # as training reads them
    model.kernel = "torch"
    assert model.logits(table) == pytest.approx(together, abs=1e-4)


def test_bf16_with_its_plain_attention_scores_a_padded_batch_closely(trained_aligned_run, assembler):
    run, table = Run(trained_aligned_run), assembler.table(PAIRS)
    exact = run.load_model().logits(table)
    rough = Runtime.choose("cpu", "bf16").place_for_scoring(run.load_model()).logits(table)
    assert rough == pytest.approx(exact, rel=0.02, abs=0.05) and (rough != exact).any()


def test_every_weight_that_is_trained_gets_a_gradient(tiny_encoder, tiny_recipe, assembler):
    model = Aligned.fresh(aligned_config(tiny_encoder), tiny_recipe)
    model(model.batch(assembler.table(PAIRS))).sum().backward()
    idle = [
        name
        for name, p in model.named_parameters()
        if p.requires_grad and (p.grad is None or not p.grad.any())
    ]
    assert all("pooler" in name for name in idle), idle


@pytest.mark.parametrize("model_type", ["albert", "electra", "xlm-roberta", "mpnet"])
def test_other_kinds_of_encoder_score(tmp_path, tiny_recipe, assembler, model_type):
    model = Aligned.fresh(aligned_config(write_encoder(tmp_path, model_type=model_type)), tiny_recipe)
    same, other = model.logits(assembler.table([Pair("苹果手机", "苹果手机"), Pair("苹果手机", "怎么退款")]))
    assert same == pytest.approx(3, abs=1e-3) and other < same - 0.01


def test_unknown_characters_are_told_apart(matcher):
    different, same = matcher.predict([("🦩", "🪗"), ("🦩", "🦩")])
    assert different < 0.1 and same > 0.9


def test_new_recipes_read_traditional_characters_as_simplified_and_old_ones_do_not(matcher, tiny_recipe):
    found = matcher.explain("蘋果手機怎麼截圖", "苹果手机怎么截图")
    assert [(w.start, w.end, w.senses) for w in found.a.words] == [
        (w.start, w.end, w.senses) for w in found.b.words
    ]
    assert found.is_match and "蘋果" in [word.text for word in found.a.words if word.senses]
    old = replace(tiny_recipe, normalisation="lower-halfwidth-1")
    assert Recipe.make(make_config().recipe, encoder=None, base=old).normalise("蘋果") == "蘋果"


def test_init_replaces_a_run_only_when_told_to(cli, recipe_flags):
    command = ["init", *recipe_flags, "--out", "run"]
    cli(*command).ok()
    assert "--overwrite" in cli(*command).refusal()
    cli(*command, "--overwrite").ok()


def test_long_pairs_go_a_few_at_a_time_and_abandoned_work_ends(aligned_run, assembler):
    model = Run(aligned_run).load_model()
    table = assembler.table([Pair("苹果手机" * 40, f"怎么吃{n}" * 40) for n in range(6)] + PAIRS)
    batches = [rows.tolist() for rows in model.batches(table, 128)]
    assert sorted(row for rows in batches for row in rows) == list(range(len(table)))
    assert [len(rows) for rows in batches if rows[0] < 6] == [1] * 6 and max(map(len, batches)) > 1
    (is_dropped := threading.Event()).set()
    with abandoned_when(is_dropped), pytest.raises(Abandoned):
        model.logits(table)
