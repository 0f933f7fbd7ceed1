"""The main job on the bundled sample, run as the commands that a user would type."""

import io
import json
import logging
import shlex
import shutil
from collections.abc import Callable, Sequence
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from letdgl.errors import LetdglError
from letdgl.storage.files import write_bytes

_AMBIGUOUS_WORD = "苹果"


class Chapter(NamedTuple):
    """Commands to run. One that has a summary is run with --json, of which the summary shows the gist."""

    title: str
    commands: Sequence[tuple[str, Callable[[Any], str] | None]]
    samples: Path = Path(__file__).parent
    made_anew: Sequence[str] = ()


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


_LET = [
    ("build train.tsv --lexicon sample --encoder bilstm --out graphs/train", None),
    ("train --train graphs/train --dev dev.tsv --config demo.toml --out let --overwrite", None),
    ("inspect graphs/train --html graphs.html", _cache),
]
_ALIGNED = [
    ("train --model aligned --train train.tsv --dev dev.tsv --lexicon sample --out run --overwrite", None),
    ("eval run test.tsv --html evaluation.html", _accuracy),
    ("explain run 苹果手机怎么截图 苹果怎么吃最有营养 --html explanation.html", _reasons),
]
_CHAPTERS = [
    Chapter("The paper's model: cache the graphs, train, and inspect them", _LET),
    Chapter("The aligned model, which says what each word costs", _ALIGNED),
]


def walk_through(folder: Path, run_command: Callable[[list[str]], None], more: Sequence[Chapter]) -> None:
    """Runs the commands in this process, so that the libraries and the segmenters load once."""
    chapters = [*_CHAPTERS, *more]
    _copy_sample(folder, [path for each in chapters for path in each.samples.iterdir()])
    logging.getLogger("letdgl").setLevel(logging.WARNING)
    print(f"$ cd {shlex.quote(str(folder))}")
    for chapter in chapters:
        print(f"\n# {chapter.title}")
        for name in chapter.made_anew:
            shutil.rmtree(folder / name, ignore_errors=True)
        for command, summary in chapter.commands:
            print(f"$ letdgl {command}", flush=True)
            with chdir(folder):
                with redirect_stdout(io.StringIO()) as output:
                    run_command(command.split() + ["--json"] * bool(summary))
                if summary:
                    print(f"  {summary(json.loads(output.getvalue()))}")
    print(
        "\nThe sample is model-written and model-labelled, so that accuracy is only a toy's. Open the three\n"
        f".html pages in {folder}, or give one of the folders there to `letdgl serve`."
    )


def _copy_sample(folder: Path, files: Sequence[Path]) -> None:
    """The demo replaces its own run and pages, so it works only in a new folder or in its own."""
    sample = {path.name: path.read_bytes() for path in files if path.suffix in (".tsv", ".toml")}
    present = [name for name in sample if (folder / name).is_file()]
    is_untouched_demo = present and all((folder / name).read_bytes() == sample[name] for name in present)
    if folder.exists() and any(folder.iterdir()) and not is_untouched_demo:
        raise LetdglError(f"{folder} holds files that are not the demo's own. Give --out a new folder.")
    for name, content in sample.items():
        write_bytes(folder / name, content)
