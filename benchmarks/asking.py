"""The shop's FAQ against sentence-transformers with a cosine on the same encoder."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path
from statistics import median

from huggingface_hub import try_to_load_from_cache

from benchmarks.measuring import Setup, Usage, command, letdgl, report, seconds_of
from letdgl import Faq
from letdgl.models.aligned.config import DEFAULT_SENTENCE_ENCODER
from letdgl_faq.sheets.entries import read_faq
from letdgl_faq.sheets.queries import read_queries

_UNITS = (
    "怎么申请退欵呢",
    "一二三",
    "tui kuan ",
    "你好，",
    "不是没有",
    "退款吗？发票吗？",
    "1+",
    "啊 ",
    "两块三",
)
_ROWS = (
    "Seconds to the first answer",
    "Its MB of memory",
    "Seconds to build",
    "Milliseconds a question",
    "Questions a second, in batches",
    "MB on disk",
)


def _growth(index: Path) -> float:
    """Gives the worst of several kinds of message that each keep another reader busy."""
    ask = Faq.load(index).ask
    ask("退款")
    seconds = [[seconds_of(partial(ask, (unit * n)[:n])) for n in (1000, 10_000)] for unit in _UNITS]
    print(f"  The slowest message of 10,000 characters: {max(long for _, long in seconds):.2f} s")
    return max(long / short for short, long in seconds)


def measure(setup: Setup) -> None:
    sheet, work = setup.data / "faq" / "faq.tsv", setup.work
    wordings, queries = work / "wordings.json", work / "queries.json"
    wordings.write_text(json.dumps([wording for entry in read_faq(sheet) for wording in entry.wordings]))
    queries.write_text(json.dumps([query.text for query in read_queries(sheet.with_name("queries.tsv"))]))
    pythons = {"letdgl": sys.executable, "torch": sys.executable} | (
        {"onnx": str(setup.onnx_python)} if setup.onnx_python else {}
    )

    def run(side: str, job: str, texts: Path) -> Usage:
        if (side, job) == ("letdgl", "build"):
            shutil.rmtree(work / "shop", ignore_errors=True)
            return letdgl("faq", "build", sheet, "--out", work / "shop")
        if (side, job) == ("letdgl", "start"):
            return letdgl("faq", "ask", work / "shop", "怎么退款")
        script = Path(__file__).with_name("faq_side.py")
        return command(
            pythons.get(side, sys.executable), script, side, job, DEFAULT_SENTENCE_ENCODER, work, texts
        )

    for side in pythons.keys() - {"torch"}:
        run(side, "build", wordings)  # which converts the encoder, once
    on_disk = {
        "letdgl": list((work / "shop").rglob("*")),
        "torch": list(
            Path(str(try_to_load_from_cache(DEFAULT_SENTENCE_ENCODER, "config.json"))).parent.rglob("*")
        ),
        "onnx": [path for path in (work / "onnx-peer").rglob("*") if path.name != "model.onnx"],
    }
    megabytes = {
        side: sum(path.stat().st_size for path in paths if path.is_file()) / 1e6
        for side, paths in on_disk.items()
    }
    rounds: dict[str, list[tuple[float, ...]]] = {side: [] for side in pythons}
    with_reasons = []
    for _ in range(setup.rounds):
        for side, found in rounds.items():
            built, started, asked = (
                run(side, "build", wordings),
                run(side, "start", queries),
                run(side, "ask", queries),
            )
            speeds = json.loads(asked.output.splitlines()[-1])
            found.append((started.seconds, started.megabytes, built.seconds, *speeds, megabytes[side]))
        with_reasons.append(json.loads(run("reasons", "ask", queries).output))
    table = {side: [median(each) for each in zip(*found, strict=True)] for side, found in rounds.items()}
    print(" " * 34, *(f"{side:>8}" for side in table))
    for name, *figures in zip(_ROWS, *table.values(), strict=True):
        print(f"  {name:32}", *(f"{each:8.1f}" for each in figures))
    print(
        "  With reasons: {:.1f} ms a question, {:.1f} a second".format(
            *map(median, zip(*with_reasons, strict=True))
        )
    )
    start, memory, build, one, batch, _ = (
        a / b for a, b in zip(table["letdgl"], table["torch"], strict=True)
    )
    report("times as quick to the first answer", 1 / start, at_least=3.5)
    report("its memory / the peer's", memory, at_most=0.6)
    report("times as quick to build", 1 / build, at_least=1.5)
    report("times as quick for one question", 1 / one, at_least=2)
    report("times as quick in batches", batch, at_least=1)
    report("a message's time at 10,000 characters / at 1,000", _growth(work / "shop"), at_most=10)
    if "onnx" in table:
        report(
            "one question's time / the ONNX peer's",
            median(each[0] for each in with_reasons) / table["onnx"][3],
            at_most=1.6,
        )
    report("MB on disk", megabytes["letdgl"], at_most=140)
