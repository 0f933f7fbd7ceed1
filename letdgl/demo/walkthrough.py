"""The main job on the bundled sample, run as the commands that a user would type."""

import io
import json
import logging
import shlex
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError
from letdgl.storage.files import write_bytes

_SAMPLE_FILES = ("train.tsv", "dev.tsv", "test.tsv", "faq.tsv", "queries.tsv", "words.tsv", "demo.toml")
_AMBIGUOUS_WORD = "苹果"


def _cache(summary: dict[str, Any]) -> str:
    return f"{summary['pairs']} pairs as word lattices, {summary['positives']} of them matches."


def _accuracy(figures: dict[str, Any]) -> str:
    return f"Accuracy {figures['tuned']['accuracy']:.0%} on {figures['pairs']} other pairs."


def _reasons(explanation: dict[str, Any]) -> str:
    texts = [explanation[side]["words"] for side in "ab"]
    costliest = sorted(texts[0] + texts[1], key=lambda word: -word["cost"])[:3]
    senses = [
        word["senses"][word["sense"]] for words in texts for word in words if word["text"] == _AMBIGUOUS_WORD
    ]
    return (
        f"{'A match' if explanation['is_match'] else 'No match'}, at {explanation['score']:.2f}. "
        + "The costliest words: "
        + ", ".join(f"{word['text']} {word['cost']:.1f}" for word in costliest)
        + f".\n  {_AMBIGUOUS_WORD} is read as "
        + " and then as ".join("{" + ",".join(sense) + "}" for sense in senses)
        + "."
    )


def _answer(answer: dict[str, Any]) -> str:
    best = answer["results"][0]
    if answer["is_match"]:
        return f"{best['answer']} ({best['question']}, {best['score']:.2f})"
    return f"No answer: the nearest entry scores {best['score']:.2f}."


# A step that has a summary is run with --json, of which the summary shows the gist.
_STEPS: dict[str, Callable[[dict[str, Any]], str] | None] = {
    "build train.tsv --model aligned --lexicon sample --out graphs/train": None,
    "inspect graphs/train --html graphs.html": _cache,
    "train --model aligned --train graphs/train --dev dev.tsv --batch-size 8 --out run --overwrite": None,
    "eval run test.tsv --html evaluation.html": _accuracy,
    "explain run 苹果手机怎么截图 苹果怎么吃最有营养 --html explanation.html": _reasons,
    "faq build faq.tsv --lexicon sample --out faq": lambda report: f"{report['entries']} entries.",
    "faq ask faq 退的钱几天才能到账": _answer,
    "faq ask faq 你们招不招兼职": _answer,
}


def walk_through(folder: Path, run_command: Callable[[list[str]], None]) -> None:
    """The commands run in this process, so that the libraries and the segmenters load once."""
    _copy_sample(folder)
    logging.getLogger("letdgl").setLevel(logging.WARNING)
    print(f"$ cd {shlex.quote(str(folder))}")
    for command, summary in _STEPS.items():
        print(f"$ letdgl {command}", flush=True)
        with chdir(folder), redirect_stdout(io.StringIO()) as output:
            run_command(command.split() + ["--json"] * bool(summary))
        if summary:
            print(f"  {summary(json.loads(output.getvalue()))}")
    print(
        "\nThe sample's pairs, FAQ and lexicon are model-written and model-labelled, so that accuracy\n"
        f"is only a toy's. Open the three .html pages in {folder}, or run `letdgl serve faq` there."
    )


def _copy_sample(folder: Path) -> None:
    """The demo replaces its own run and pages, so it works only in a new folder or in its own."""
    sample = {name: Path(__file__).with_name(name).read_bytes() for name in _SAMPLE_FILES}
    present = [name for name in sample if (folder / name).is_file()]
    is_untouched_demo = present and all((folder / name).read_bytes() == sample[name] for name in present)
    if folder.exists() and any(folder.iterdir()) and not is_untouched_demo:
        raise LetdglError(f"{folder} holds files that are not the demo's own. Give --out a new folder.")
    for name, content in sample.items():
        write_bytes(folder / name, content)
