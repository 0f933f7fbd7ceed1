"""Timing in turns, and printing results against their targets."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

PAIRS_A_ROUND = {"short": 2000, "long": 400}
PAIRS_AN_EPOCH = {"short": 2000, "long": 1000}


@dataclass(frozen=True)
class Setup:
    data: Path
    work: Path
    run: Path
    rounds: int
    given_aligned: Path | None
    distilled: Path | None
    student: Path | None
    onnx_python: Path | None

    @property
    def lexicon(self) -> Path:
        return self.data / "hownet" / "word_senses.jsonl"

    @property
    def aligned(self) -> Path:
        """An untrained one, unless another was given."""
        folder = self.given_aligned or self.work / "untrained"
        if not folder.exists():
            letdgl("init", "--lexicon", self.lexicon, "--out", folder)
        return folder

    def exported(self, run: Path) -> Path:
        folder = self.work / f"{run.name}-export"
        letdgl("export", run, "--out", folder)
        return folder

    def lcqmc(self, split: str) -> Path:
        return self.data / "lcqmc" / f"{split}.tsv"

    def unseen(self, length: str, count: int | None = None) -> Path:
        """No constant was chosen on these. A short pair has 19 characters in the mean, and a long one 37."""
        if length == "short":
            lines = self.lcqmc("test").read_text(encoding="utf-8").splitlines()[1:]
        else:
            graded = (self.data / "sts-b" / "test.tsv").read_text(encoding="utf-8").splitlines()
            lines = [f"{line[:-1]}{int(line[-1] in '45')}" for line in graded]
        file = self.work / f"{length}-{count or 'all'}.tsv"
        file.write_text("\n".join(["text_a\ttext_b\tlabel", *lines[:count], ""]), encoding="utf-8")
        return file

    def cache(self, pairs: Path) -> Path:
        """Built once, and kept between runs of the benchmark."""
        folder = self.work / "graphs" / pairs.stem
        if not folder.exists():
            letdgl("build", pairs, "--lexicon", self.lexicon, "--out", folder)
        return folder


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""
    output: str


def command(*arguments: object) -> Usage:
    started, words = time.perf_counter(), list(map(str, arguments))
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(f"{' '.join(words)} failed:\n{log.read()}")
    return Usage(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def shown(name: str, usage: Usage) -> Usage:
    print(f"  {name}: {usage.seconds:.1f} s, {usage.megabytes:,.0f} MB", flush=True)
    return usage


def python(*arguments: object) -> Usage:
    return command(sys.executable, *arguments)


def letdgl(*arguments: object) -> Usage:
    return python("-m", "letdgl", *arguments)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(sides: Mapping[str, Callable[[int], float]], rounds: int, unit: str) -> dict[str, float]:
    """Each side's median. A side is given the round's number, and taking turns spreads any drift evenly."""
    values: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(rounds):
        for name, side in sides.items():
            values[name].append(side(number))
    for name, each in values.items():
        print(f"  {name}: {median(each):.2f} {unit} ({min(each):.2f} to {max(each):.2f})", flush=True)
    return {name: median(each) for name, each in values.items()}


def report(name: str, value: float, *, at_least: float | None = None, at_most: float | None = None) -> None:
    is_met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    target = f"at most {at_most}" if at_least is None else f"at least {at_least}"
    print(f"{'met   ' if is_met else 'MISSED'} {name}: {value:.2f} ({target})", flush=True)


def describe_machine() -> str:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    features = [
        each for each in ("avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16") if each in info.split()
    ]
    cpu, cores = name[1] if name else platform.machine(), len(os.sched_getaffinity(0))
    return f"{cpu}, {cores} cores, {' '.join(features)}"


def markdown(rows: list[list[str]]) -> str:
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])
