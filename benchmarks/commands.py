"""Whole commands, start-up included: building, growth with the corpus, and waiting times."""

import shutil
from pathlib import Path

from benchmarks.measuring import Setup, Usage, in_turns, letdgl, python, report

_SMALL, _LARGE = 20_000, 200_000
_BARE_SEGMENTERS = """
import gc, sys
from letdgl.text.segmenters import load_segmenter
cuts = [load_segmenter(name) for name in ("jieba", "pkuseg", "thulac")]
gc.freeze()
for line in open(sys.argv[1], encoding="utf-8"):
    for text in line.split("\\t")[:2]:
        for cut in cuts:
            cut(text)
"""


def _first_pairs(setup: Setup, count: int) -> Path:
    path = setup.work / f"first-{count}.tsv"
    path.write_bytes(b"".join(setup.lcqmc("train").read_bytes().splitlines(keepends=True)[: count + 1]))
    return path


def _shown(name: str, usage: Usage) -> Usage:
    print(f"  {name}: {usage.seconds:.1f} s, {usage.megabytes:,.0f} MB", flush=True)
    return usage


def _report_growth(work: str, small: Usage, large: Usage) -> None:
    report(f"{work}, time at ten times the pairs", large.seconds / small.seconds, at_most=11)
    report(f"{work}, memory at ten times the pairs", large.megabytes / small.megabytes, at_most=1.5)


def measure_build(setup: Setup) -> None:
    """Each is minutes long, and runs once."""

    def build(count: int, workers: int) -> Usage:
        pairs = _first_pairs(setup, count)
        out = setup.work / "graphs" / pairs.stem
        shutil.rmtree(out, ignore_errors=True)
        usage = letdgl("build", pairs, "--lexicon", setup.lexicon, "--workers", workers, "--out", out)
        return _shown(f"build, {count:,} pairs, --workers {workers}", usage)

    small, one, two = build(_SMALL, 1), build(_LARGE, 1), build(_LARGE, 2)
    large_file = _first_pairs(setup, _LARGE)
    bare = _shown(f"bare segmenters, {_LARGE:,} pairs", python("-c", _BARE_SEGMENTERS, large_file))
    report("build / the bare segmenters", one.seconds / bare.seconds, at_most=1.3)
    report("2 workers / 1 worker, speed", one.seconds / two.seconds, at_least=1.7)
    _report_growth("build", small, one)
    files = [path for part in ("shards", "texts") for path in (setup.cache(large_file) / part).iterdir()]
    report("KB a pair", sum(path.stat().st_size for path in files) / _LARGE / 1000, at_most=4)


def measure_epoch(setup: Setup) -> None:
    config = Path(__file__).parents[1] / "configs" / "bilstm.toml"
    dev = setup.cache(_first_pairs(setup, 100))  # next to nothing, so that it hides no growth

    def epoch(count: int) -> Usage:
        data = ["--train", setup.cache(_first_pairs(setup, count)), "--dev", dev]
        out = ["--out", setup.work / f"epoch-{count}", "--overwrite"]
        return _shown(
            f"an epoch of {count:,}", letdgl("train", *data, "--config", config, "--epochs", 1, *out)
        )

    _report_growth("an epoch", epoch(_SMALL), epoch(_LARGE))


def measure_waiting(setup: Setup) -> None:
    cache = setup.cache(setup.lcqmc("train"))
    sides = {
        "--help": lambda _: letdgl("--help").seconds,
        "summary": lambda _: letdgl("inspect", cache).seconds,
        "one pair": lambda number: letdgl("inspect", cache, "--pair", 238_765 // (number + 1)).seconds,
    }
    times = in_turns(sides, setup.rounds, "s")
    for name, limit in (("--help", 0.5), ("summary", 4), ("one pair", 4)):
        report(f"seconds for {name}", times[name], at_most=limit)
