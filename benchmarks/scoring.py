"""Scoring raw text through each interface, against sentence-transformers."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.measuring import PAIRS_A_ROUND, Setup, in_turns, letdgl, report, seconds_of, shown
from benchmarks.serving import post, served
from letdgl.config import DEFAULT_ENCODER
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER

Predict = Callable[[list[Any]], object]
_SINGLE_PAIRS, _PAIRS_A_REQUEST, _PAIRS_TO_WARM_UP = 50, 50, 64
_IN_ONNX, _COSINE = "the CrossEncoder, in ONNX int8", "the cosine, in ONNX int8"


@contextmanager
def onnx_peer(setup: Setup, encoder: str, *kind: str) -> Iterator[Predict]:
    script, folder = Path(__file__).with_name("onnx_peer.py"), setup.work / "-".join(["onnx-peer", *kind])
    command = [str(setup.onnx_python), str(script), encoder, str(folder), *kind]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def scores(pairs: list[Any]) -> object:
            assert process.stdin and process.stdout
            print(json.dumps(pairs), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield scores


def _pairs(setup: Setup, length: str) -> list[list[str]]:
    lines = setup.unseen(length).read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[:2] for line in lines[1:]]


def _peers(setup: Setup, stack: ExitStack) -> dict[str, Predict]:
    import torch
    from sentence_transformers import CrossEncoder

    from letdgl.runtime.devices import has_native_bf16

    peer = partial(CrossEncoder, DEFAULT_ENCODER, num_labels=1, device="cpu")
    peers = {"the CrossEncoder": peer().predict}
    if has_native_bf16(torch.device("cpu")):
        settings = {"dtype": torch.bfloat16, "attn_implementation": "eager"}
        peers["the CrossEncoder, in bf16"] = peer(model_kwargs=settings).predict
    if setup.onnx_python:
        peers[_IN_ONNX] = stack.enter_context(onnx_peer(setup, DEFAULT_ENCODER, "cross"))
        peers[_COSINE] = stack.enter_context(onnx_peer(setup, DEFAULT_SENTENCE_ENCODER))
    return peers


def _models(setup: Setup) -> dict[str, Path]:
    models = {"LET-BERT": setup.run, "its export": setup.exported(setup.run), "aligned": setup.aligned}
    return models | ({"the student's export": setup.exported(setup.student)} if setup.student else {})


def _rates(sides: dict[str, Predict], pairs: list[Any], size: int, setup: Setup) -> dict[str, float]:
    """Each round has other pairs, as a matcher remembers how it split a text."""

    def rate(predict: Predict, number: int) -> float:
        part = pairs[number * size : (number + 1) * size]
        return len(part) / seconds_of(lambda: predict(part))

    return in_turns({name: partial(rate, each) for name, each in sides.items()}, setup.rounds, "pairs/s")


def _in_parts(predict: Predict, size: int) -> Predict:
    return lambda pairs: [predict(pairs[start : start + size]) for start in range(0, len(pairs), size)]


def measure(setup: Setup) -> None:
    from letdgl import Matcher

    with ExitStack() as stack:
        sides = _peers(setup, stack)
        sides |= {name: Matcher.load(run, device="cpu").predict for name, run in _models(setup).items()}
        for predict in sides.values():
            predict(_pairs(setup, "short")[-_PAIRS_TO_WARM_UP:])
        for length, size in PAIRS_A_ROUND.items():
            pairs = _pairs(setup, length)
            print(f" {length} pairs, one at a time")
            singly = {name: _in_parts(each, 1) for name, each in sides.items()}
            _rates(singly, pairs[size * setup.rounds :], _SINGLE_PAIRS, setup)
            print(f" {length} pairs, {size:,} at a time")
            rates = _rates(sides, pairs, size, setup)
            quickest = max(rate for name, rate in rates.items() if "CrossEncoder" in name)
            for name, least in (("LET-BERT", 1), ("the student's export", 8)):
                if name in rates:
                    report(f"{name} / the quickest CrossEncoder", rates[name] / quickest, at_least=least)
            if _COSINE in rates:
                report("aligned / the cosine", rates["aligned"] / rates[_COSINE], at_least=1.1)


def measure_commands(setup: Setup) -> None:
    """Times whole commands with their start-up, and the service."""
    files = {length: setup.unseen(length, count) for length, count in PAIRS_A_ROUND.items()}
    one, out = setup.unseen("short", 1), ("--out", setup.work / "scores.tsv")
    for name, run in _models(setup).items():
        letdgl("predict", run, one, *out)  # a first start converts the encoder
        shown(f"{name}, predict, one pair", letdgl("predict", run, one, *out))
        for length, file in files.items():
            shown(f"{name}, predict, {length} pairs", letdgl("predict", run, file, *out))
            shown(f"{name}, eval, {length} pairs", letdgl("eval", run, file))
        with served(run) as (_, port):
            for length, (turn, size) in product(files, enumerate((1, _PAIRS_A_REQUEST))):
                title = f"{name}, served, {length} pairs, {size} a request"
                side = {title: _in_parts(partial(_scored, port), size)}
                _rates(side, _pairs(setup, length)[turn::2], _SINGLE_PAIRS if size == 1 else 4 * size, setup)


def _scored(port: int, pairs: list[Any]) -> None:
    if (status := post(port, ("/score", {"pairs": pairs}))) != 200:
        raise SystemExit(f"The service answered with {status}.")
