"""python -m benchmarks.predicting DATA WORK: `predict` on raw pairs with an untrained model, and its peer."""

from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.measuring import Setup, describe_machine, in_turns, letdgl, report, seconds_of
from benchmarks.scoring import onnx_peer
from letdgl import Matcher
from letdgl.runtime.saved import load_scorer, open_saved
from letdgl.tables.pairs import read_pairs

_PAIRS_A_ROUND = 640
_OURS, _PLAIN, _PEER = "letdgl", "letdgl without word knowledge", "the encoder's cosine, in ONNX int8"


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds lcqmc/ and hownet/.")],
    work: Annotated[Path, typer.Argument(help="A folder for the runs and the peer's model.")],
    onnx_python: Annotated[
        Path | None, typer.Option(exists=True, help="A Python that has sentence-transformers[onnx].")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=10)] = 3,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    print(describe_machine())
    setup, with_jieba = Setup(data, work, work, rounds, None, None, onnx_python), work / "untrained-jieba"
    if not with_jieba.exists():
        letdgl("init", "--lexicon", setup.lexicon, "--segmenters", "jieba", "--out", with_jieba)
    texts = [pair[:2] for pair in read_pairs(setup.lcqmc("dev")).pairs]

    def side(predict: Callable[[list[Any]], object]) -> Callable[[int], float]:
        predict(texts[-64:])
        # Other pairs each round, as a matcher remembers how it split a text.
        parts = [texts[n * _PAIRS_A_ROUND : (n + 1) * _PAIRS_A_ROUND] for n in range(rounds)]
        return lambda number: _PAIRS_A_ROUND / seconds_of(lambda: predict(parts[number]))

    model = load_scorer(open_saved(setup.aligned), device="cpu")
    plain = copy(model)
    plain.config = model.config.model_copy(update={"word_knowledge": False})
    sides = {
        _OURS: side(Matcher(model, 0.5).predict),
        _PLAIN: side(Matcher(plain, 0.5).predict),
        "letdgl with jieba alone": side(Matcher.load(with_jieba, device="cpu").predict),
    }
    with ExitStack() as stack:
        if onnx_python:
            sides[_PEER] = side(stack.enter_context(onnx_peer(setup)))
        rates = in_turns(sides, rounds, "pairs/s")
    report("time with word knowledge / without", rates[_PLAIN] / rates[_OURS], at_most=1.1)
    if onnx_python:
        report("letdgl / the peer", rates[_OURS] / rates[_PEER], at_least=1.1)


typer.run(main)
