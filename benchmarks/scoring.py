"""Scoring raw text, asking an FAQ and starting up, against sentence-transformers."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.measuring import Setup, in_turns, letdgl, python, report, seconds_of
from benchmarks.scale import SMALL, faq_index
from letdgl.config import DEFAULT_ENCODER
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER
from letdgl.tables.pairs import read_pairs

_PAIRS_A_ROUND = 320
_CANDIDATES = 20
_QUERIES = 15
_LOAD_THE_ENCODER = f"""
from sentence_transformers import SentenceTransformer
SentenceTransformer({DEFAULT_SENTENCE_ENCODER!r}, device="cpu", local_files_only=True).encode("怎么退款")
"""


def _baseline() -> Any:
    from sentence_transformers import CrossEncoder

    return CrossEncoder(DEFAULT_ENCODER, num_labels=1, device="cpu")


@contextmanager
def _onnx_peer(setup: Setup) -> Iterator[Callable[[list[Any]], object]]:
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
            sides["the same encoder's cosine, in ONNX int8"] = side(stack.enter_context(_onnx_peer(setup)))
        rates = in_turns(sides, setup.rounds, "pairs/s")
    for name, least in (("the paper's, int8", 2), ("aligned, int8", 8), ("distilled, int8", 20)):
        if name in rates:
            report(f"{name} / the baseline", rates[name] / rates["the baseline"], at_least=least)


def measure_asking(setup: Setup) -> None:
    from letdgl import Faq

    faq, baseline = Faq.load(faq_index(setup, SMALL)), _baseline()
    queries = [pair.a for pair in read_pairs(setup.lcqmc("dev")).pairs[:_QUERIES]]
    wordings = (wording for entry in faq.entries for wording in entry.wordings)
    candidates = [list(islice(wordings, _CANDIDATES)) for _ in queries]
    faq.ask(candidates[0][0])
    sides = {
        "faq ask": lambda n: 1000 * seconds_of(lambda: faq.ask(queries[n])),
        "the baseline's reranking": lambda n: (
            1000 * seconds_of(lambda: baseline.rank(queries[n], candidates[n]))
        ),
    }
    ours, theirs = in_turns(sides, _QUERIES, "ms").values()
    report("the baseline's reranking / faq ask", theirs / ours, at_least=25)


def measure_start(setup: Setup) -> None:
    export = setup.work / "export"
    if not export.exists():
        letdgl("export", faq_index(setup, SMALL), "--out", export)
    sides = {
        "an exported index": lambda: letdgl("faq", "ask", export, "怎么退款"),
        "sentence-transformers": lambda: python("-c", _LOAD_THE_ENCODER),
    }
    megabytes = {}

    def timed(name: str) -> float:
        usage = sides[name]()
        megabytes[name] = usage.megabytes
        return usage.seconds

    ours, theirs = in_turns(
        {name: lambda _, name=name: timed(name) for name in sides}, setup.rounds, "s"
    ).values()
    print("  " + ", ".join(f"{name}: {each:,.0f} MB" for name, each in megabytes.items()))
    report("time to the first answer / the peer's", ours / theirs, at_most=0.33)
    report(
        "memory / the peer's",
        megabytes["an exported index"] / megabytes["sentence-transformers"],
        at_most=0.5,
    )
