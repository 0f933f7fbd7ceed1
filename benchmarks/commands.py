"""Whole commands, start-up included: building, growth with the corpus, and waiting times."""

import shutil
from pathlib import Path

from benchmarks.measuring import PAIRS_AN_EPOCH, Setup, Usage, in_turns, letdgl, python, report, shown
from letdgl.cache.folder import Cache

_SMALL, _LARGE = 20_000, 200_000
_DEV_PAIRS = 100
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
        return shown(f"build, {count:,} pairs, --workers {workers}", usage)

    small, one, two = build(_SMALL, 1), build(_LARGE, 1), build(_LARGE, 2)
    large_file = _first_pairs(setup, _LARGE)
    bare = shown(f"bare segmenters, {_LARGE:,} pairs", python("-c", _BARE_SEGMENTERS, large_file))
    report("build / the bare segmenters", one.seconds / bare.seconds, at_most=1.3)
    report("2 workers / 1 worker, speed", one.seconds / two.seconds, at_least=1.7)
    _report_growth("build", small, one)
    files = [path for part in ("shards", "texts") for path in (setup.cache(large_file) / part).iterdir()]
    report("KB a pair", sum(path.stat().st_size for path in files) / _LARGE / 1000, at_most=4)


def measure_rebuild(setup: Setup) -> None:
    """Ten labels change, and a hundredth more pairs are added: at the end, or all through the file."""
    header, *rows = setup.lcqmc("train").read_bytes().splitlines(keepends=True)
    new = setup.lcqmc("dev").read_bytes().splitlines(keepends=True)[1 : 1 + len(rows) // 100]
    relabelled = rows.copy()
    for row in range(0, len(rows), len(rows) // 10 + 1):
        texts, label = rows[row].rsplit(b"\t", 1)
        relabelled[row] = b"%s\t%d\n" % (texts, 1 - int(label))
    scattered = relabelled.copy()
    for at, line in enumerate(new):
        scattered.insert(100 * at, line)
    pairs, first, again, anew = (setup.work / name for name in ("rebuilt.tsv", "first", "again", "anew"))

    def build(name: str, lines: list[bytes], out: Path, *flags: object) -> float:
        shutil.rmtree(out, ignore_errors=True)
        if out == again:
            shutil.copytree(first, again)
        pairs.write_bytes(b"".join([header, *lines]))
        return shown(name, letdgl("build", pairs, *flags, "--out", out)).seconds

    lexicon = "--lexicon", setup.lexicon
    whole = build("the first build", rows, first, *lexicon)
    build("ten labels", relabelled, again, *lexicon)
    build("and new pairs all through", scattered, again, *lexicon)
    build("and new pairs at the end, with --like", relabelled + new, again, "--like", again)
    rebuilt = build("and new pairs at the end", relabelled + new, again, *lexicon)
    build("the same from nothing", relabelled + new, anew, *lexicon)
    report("building again / the first build", rebuilt / whole, at_most=0.2)
    report("manifests that differ", int(Cache(again).manifest != Cache(anew).manifest), at_most=0)


def measure_epoch(setup: Setup) -> None:
    config = Path(__file__).parents[1] / "configs" / "bilstm.toml"
    dev = setup.cache(_first_pairs(setup, 100))  # next to nothing, so that it hides no growth

    def epoch(count: int) -> Usage:
        data = ["--train", setup.cache(_first_pairs(setup, count)), "--dev", dev]
        out = ["--out", setup.work / f"epoch-{count}", "--overwrite"]
        return shown(
            f"an epoch of {count:,}", letdgl("train", *data, "--config", config, "--epochs", 1, *out)
        )

    _report_growth("an epoch", epoch(_SMALL), epoch(_LARGE))


def measure_training(setup: Setup) -> None:
    """Times `train` from a pair file to a saved run."""
    dev, out = setup.unseen("short", _DEV_PAIRS), setup.work / "one-epoch"
    for length, count in PAIRS_AN_EPOCH.items():
        data = "--train", setup.unseen(length, count), "--dev", dev, "--lexicon", setup.lexicon
        usage = letdgl("train", *data, "--epochs", 1, "--out", out, "--overwrite")
        shown(f"an epoch of {count:,} {length} pairs", usage)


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
