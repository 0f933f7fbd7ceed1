"""What int8 and distilling cost in accuracy on LCQMC, at the threshold that each run chose on dev."""

from pathlib import Path

import numpy as np

from benchmarks.measuring import Setup, report
from letdgl import Matcher
from letdgl.tables.pairs import read_pairs


def _accuracy(setup: Setup, run: Path, precision: str, split: str) -> float:
    pairs = read_pairs(setup.lcqmc(split)).pairs
    labels = np.array([pair.label for pair in pairs])
    matcher = Matcher.load(run, device="cpu", precision=precision)
    scores = matcher.predict([pair[:2] for pair in pairs])
    own, at_half = (100 * np.mean((scores >= each) == labels) for each in (matcher.threshold, 0.5))
    print(f"  {run.name} in {precision}, on {split}: {own:.2f}%, and {at_half:.2f}% at 0.5", flush=True)
    return float(own)


def measure_aligned(setup: Setup) -> None:
    exact, quick = (_accuracy(setup, setup.aligned, each, "test") for each in ("fp32", "int8"))
    report("points that int8 costs the aligned model", exact - quick, at_most=0.3)
    if setup.distilled:
        distilled = _accuracy(setup, setup.distilled, "int8", "test")
        report("points that distilling and int8 cost", exact - distilled, at_most=1)


def measure_let(setup: Setup) -> None:
    exact, quick = (_accuracy(setup, setup.run, each, "dev") for each in ("fp32", "int8"))
    report("points that int8 costs the paper's model", exact - quick, at_most=0.5)
