"""Scoring raw text through each interface, against sentence-transformers."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measuring import Setup, in_turns, letdgl, report, seconds_of
from benchmarks.serving import post, served
from letdgl.config import DEFAULT_ENCODER
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER

Predict = Callable[[list[Any]], object]
_PAIRS_A_ROUND = {"short": 2000, "long": 400}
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
    """No constant was chosen on these. A short pair has 19 characters in the mean, and a long one 37."""
    file = setup.lcqmc("test") if length == "short" else setup.data / "sts-b" / "test.tsv"
    return [line.split("\t")[:2] for line in file.read_text(encoding="utf-8").splitlines()[1:]]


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
        for length, size in _PAIRS_A_ROUND.items():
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
    one = setup.work / "one-pair.tsv"
    one.write_bytes(b"".join(setup.lcqmc("test").read_bytes().splitlines(keepends=True)[:2]))
    for name, run in _models(setup).items():
        commands = {
            "predict, one pair": ["predict", run, one, "--out", setup.work / "one-score.tsv"],
            "predict, LCQMC test": ["predict", run, setup.lcqmc("test"), "--out", setup.work / "scores.tsv"],
            "eval, LCQMC test": ["eval", run, setup.lcqmc("test")],
        }
        letdgl(*commands["predict, one pair"])  # a first start converts the encoder
        for title, words in commands.items():
            usage = letdgl(*words)
            print(f"  {name}, {title}: {usage.seconds:.1f} s, {usage.megabytes:,.0f} MB", flush=True)
        with served(run) as (_, port):
            sides = {
                f"{name}, served, {size} a request": _in_parts(partial(_scored, port), size)
                for size in (1, _PAIRS_A_REQUEST)
            }
            for turn, (title, side) in enumerate(sides.items()):
                _rates({title: side}, _pairs(setup, "short")[turn::2], 4 * _PAIRS_A_REQUEST, setup)


def _scored(port: int, pairs: list[Any]) -> None:
    if (status := post(port, ("/score", {"pairs": pairs}))) != 200:
        raise SystemExit(f"The service answered with {status}.")
