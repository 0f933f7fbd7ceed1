"""Scoring raw text, against sentence-transformers."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measuring import Setup, in_turns, report, seconds_of
from letdgl.config import DEFAULT_ENCODER
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER
from letdgl.tables.pairs import read_pairs

_PAIRS_A_ROUND = 320


def _baseline() -> Any:
    from sentence_transformers import CrossEncoder

    return CrossEncoder(DEFAULT_ENCODER, num_labels=1, device="cpu")


@contextmanager
def onnx_peer(setup: Setup) -> Iterator[Callable[[list[Any]], object]]:
    script = Path(__file__).with_name("onnx_peer.py")
    command = [str(setup.onnx_python), str(script), DEFAULT_SENTENCE_ENCODER, str(setup.work / "onnx-peer")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def cosines(pairs: list[Any]) -> object:
            assert process.stdin and process.stdout
            print(json.dumps(pairs), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield cosines


def measure(setup: Setup) -> None:
    import torch
    from sentence_transformers import SentenceTransformer

    from letdgl import Matcher
    from letdgl.runtime.devices import has_native_bf16

    texts = [pair[:2] for pair in read_pairs(setup.lcqmc("dev")).pairs]

    def side(predict: Callable[[list[Any]], object]) -> Callable[[int], float]:
        predict(texts[-64:])
        # Other pairs each round, as a matcher remembers how it split a text.
        parts = [texts[n * _PAIRS_A_ROUND : (n + 1) * _PAIRS_A_ROUND] for n in range(setup.rounds)]
        return lambda number: _PAIRS_A_ROUND / seconds_of(lambda: predict(parts[number]))

    encoder = SentenceTransformer(DEFAULT_SENTENCE_ENCODER, device="cpu")
    sides = {
        "the baseline": side(_baseline().predict),
        "the same encoder's cosine, in torch": side(
            lambda pairs: encoder.encode([text for pair in pairs for text in pair])
        ),
    }
    precisions = ["fp32", "int8"] + ["bf16"] * has_native_bf16(torch.device("cpu"))
    for name, run in (("the paper's", setup.run), ("aligned", setup.aligned)):
        sides |= {
            f"{name}, {each}": side(Matcher.load(run, device="cpu", precision=each).predict)
            for each in precisions
        }
    if setup.distilled:
        sides["distilled, int8"] = side(Matcher.load(setup.distilled, precision="int8").predict)
    with ExitStack() as stack:
        if setup.onnx_python:
            sides["the same encoder's cosine, in ONNX int8"] = side(stack.enter_context(onnx_peer(setup)))
        rates = in_turns(sides, setup.rounds, "pairs/s")
    for name, least in (("the paper's, int8", 2), ("aligned, int8", 8), ("distilled, int8", 20)):
        if name in rates:
            report(f"{name} / the baseline", rates[name] / rates["the baseline"], at_least=least)
