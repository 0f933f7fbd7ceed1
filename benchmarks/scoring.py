"""Scoring raw text against the peer, what int8 costs in accuracy, and a query against a long FAQ list."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from benchmarks.measuring import Setup, in_turns, report, seconds_of
from letdgl import Matcher
from letdgl.cli.rank import DEFAULT_SHORTLIST
from letdgl.config import DEFAULT_ENCODER
from letdgl.matching.tables import RankedList
from letdgl.runtime.devices import has_native_bf16
from letdgl.runtime.run import Run
from letdgl.tables.entries import Entry
from letdgl.tables.pairs import read_pairs

_PAIRS_A_ROUND = 512
_FAQ_ENTRIES = 5000
_QUERIES = 15


def measure(setup: Setup) -> None:
    from sentence_transformers import CrossEncoder

    texts = [pair[:2] for pair in read_pairs(setup.lcqmc("dev")).pairs]

    def side(model: Any) -> Callable[[int], float]:
        model.predict(texts[-64:])
        # Other pairs each round, as a matcher remembers how it split a text.
        parts = [texts[n * _PAIRS_A_ROUND : (n + 1) * _PAIRS_A_ROUND] for n in range(setup.rounds)]
        return lambda number: _PAIRS_A_ROUND / seconds_of(lambda: model.predict(parts[number]))

    sides = {"peer": side(CrossEncoder(DEFAULT_ENCODER, num_labels=1, device="cpu"))}
    sides |= {each: side(Matcher.load(setup.run, device="cpu", precision=each)) for each in ("fp32", "int8")}
    if has_native_bf16(torch.device("cpu")):
        sides["peer, bf16"] = side(CrossEncoder(DEFAULT_ENCODER, num_labels=1, device="cpu").bfloat16())
        sides["bf16"] = side(Matcher.load(setup.run, device="cpu", precision="bf16"))
    rates = in_turns(sides, setup.rounds, "pairs/s")
    report("scoring in fp32 / the peer", rates["fp32"] / rates["peer"], at_least=1)
    report("scoring in int8 / the peer", rates["int8"] / rates["peer"], at_least=2)
    if "bf16" in rates:
        report("scoring in bf16 / the peer's bf16", rates["bf16"] / rates["peer, bf16"], at_least=1)


def measure_int8_cost(setup: Setup) -> None:
    pairs, index = read_pairs(setup.lcqmc("dev")).pairs, Run(setup.run).index
    exact = index.history[index.best_epoch - 1].dev["accuracy"] or 0
    scores = Matcher.load(setup.run, precision="int8").predict([pair[:2] for pair in pairs])
    accuracy = float(np.mean((scores >= 0.5) == [pair.label for pair in pairs]))
    print(f"  dev accuracy: {exact:.4f} as trained, {accuracy:.4f} in int8")
    report("points of dev accuracy lost to int8", 100 * (exact - accuracy), at_most=0.3)


def measure_faq(setup: Setup) -> None:
    pairs = read_pairs(setup.lcqmc("dev")).pairs[:_FAQ_ENTRIES]
    faq = RankedList(
        Matcher.load(setup.run, device="cpu"), [Entry(pair.b, {}) for pair in pairs], DEFAULT_SHORTLIST
    )
    print(
        f"  the first query, which indexes the list: {seconds_of(lambda: faq.answer(pairs[-1].a, 5)):.2f} s"
    )
    times = in_turns({"a query": lambda n: seconds_of(lambda: faq.answer(pairs[n].a, 5))}, _QUERIES, "s")
    report(f"seconds a query against {_FAQ_ENTRIES:,} entries", times["a query"], at_most=1)
