import numpy as np
import pytest
import torch

from benchmarks.reliance import NOTHING, blinded_scores, main
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import PairReader
from letdgl.evaluation.runs import evaluate
from letdgl.runtime.run import Run


def parts_that_matter(model, cache):
    _, scores, _ = blinded_scores(model, Corpus.of([Cache(cache)]))
    return {part for part, each in scores.items() if not np.array_equal(each, scores[NOTHING])}


@torch.no_grad()
def test_a_part_matters_only_while_the_model_reads_it(tiny_run, tiny_cache):
    model = Run(tiny_run).load_model()
    assert parts_that_matter(model, tiny_cache) == {"the senses", "the words", "r_a and r_b", "c_CLS"}
    model.sagt.update_word.weight_ih.zero_()
    assert parts_that_matter(model, tiny_cache) == {"the words", "r_a and r_b", "c_CLS"}
    model.classifier.layers[0].weight[:, model.encoder.width :] = 0
    assert parts_that_matter(model, tiny_cache) == {"c_CLS"}


@torch.no_grad()
def test_attention_without_scores_weighs_two_senses_evenly(tiny_run, tiny_cache):
    model, corpus = Run(tiny_run).load_model(), Corpus.of([Cache(tiny_cache)])
    assert blinded_scores(model, corpus)[2].max() > 0.5
    for parameter in model.sagt.rounds[-1].from_senses.parameters():
        parameter.zero_()
    assert set(blinded_scores(model, corpus)[2].tolist()) == {0.5}


def test_the_first_row_is_the_accuracy_that_eval_reports(tiny_run, tiny_cache, capsys):
    main(tiny_run, tiny_cache)
    accuracy = float(capsys.readouterr().out.splitlines()[2].split("|")[2])
    expected = evaluate(Run(tiny_run), tiny_cache, PairReader(), device="cpu", precision="fp32").figures()[
        "accuracy"
    ]
    assert accuracy == pytest.approx(100 * expected, abs=0.05)
