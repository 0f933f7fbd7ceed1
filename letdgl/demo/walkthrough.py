"""The main job on the bundled sample, run as the commands that a user would type."""

import io
import json
import logging
import shlex
import shutil
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError
from letdgl.storage.files import write_bytes
from letdgl.tables.formats.writing import write_table
from letdgl.tables.queries import read_queries

_SAMPLE_FILES = (
    "train.tsv",
    "dev.tsv",
    "test.tsv",
    "faq.tsv",
    "log.tsv",
    "queries.tsv",
    "words.tsv",
    "demo.toml",
)
_AMBIGUOUS_WORD = "苹果"
_TAUGHT = "taught-faq"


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


def _reply(reply: dict[str, Any]) -> str:
    if reply["is_match"]:
        return f"Answer: {reply['answer']}"
    if reply["suggestions"]:
        questions = " / ".join(each["question"] for each in reply["suggestions"])
        return f"Did you mean: {questions}? {reply['reason']}"
    return f"No answer. {reply['reason']}"


def _decide(messages: list[dict[str, Any]]) -> str:
    """Plays the keeper, from the answers beside the sample's log."""
    answers, asked = dict(read_queries(Path("log.tsv"))), [message["text"] for message in messages]
    write_table(Path("decisions.csv"), ["message", "decision"], [(text, answers[text]) for text in asked])
    return f"{'、'.join(asked[:4])}, and {len(asked) - 4} more. They are decided in decisions.csv."


def _learnt(report: dict[str, Any]) -> str:
    return f"{report['decided']} messages have their entry, and {report['not_covered']} are not covered."


# A step that has a summary is run with --json, of which the summary shows the gist.
_PARTS: dict[str, list[tuple[str, Callable[[Any], str] | None]]] = {
    "The paper's model: cache the graphs, train, and inspect them": [
        ("build train.tsv --lexicon sample --encoder bilstm --out graphs/train", None),
        ("train --train graphs/train --dev dev.tsv --config demo.toml --out let --overwrite", None),
        ("inspect graphs/train --html graphs.html", _cache),
    ],
    "The aligned model, which says what each word costs": [
        (
            "train --model aligned --train train.tsv --dev dev.tsv --lexicon sample --out run --overwrite",
            None,
        ),
        ("eval run test.tsv --html evaluation.html", _accuracy),
        ("explain run 苹果手机怎么截图 苹果怎么吃最有营养 --html explanation.html", _reasons),
    ],
    "An FAQ answers, asks back or says no": [
        ("faq build faq.tsv --out faq", None),
        ("faq ask faq 退的钱几天才能到账", _reply),
        ("faq ask faq 华为手机保修多久", _reply),
        ("faq ask faq 你们招不招兼职", _reply),
    ],
    "It learns from its customers' messages": [
        (f"faq build faq.tsv --log log.tsv --out {_TAUGHT}", None),
        (f"faq ask {_TAUGHT} 请问可以包邮吗", _reply),
        (f"faq review {_TAUGHT}", _decide),
        (f"faq learn {_TAUGHT} decisions.csv", _learnt),
        (f"faq ask {_TAUGHT} 请问可以包邮吗", _reply),
    ],
}


def walk_through(folder: Path, run_command: Callable[[list[str]], None]) -> None:
    """The commands run in this process, so that the libraries and the segmenters load once."""
    _copy_sample(folder)
    shutil.rmtree(folder / _TAUGHT, ignore_errors=True)  # or it would know the answer already
    logging.getLogger("letdgl").setLevel(logging.WARNING)
    print(f"$ cd {shlex.quote(str(folder))}")
    for title, steps in _PARTS.items():
        print(f"\n# {title}")
        for command, summary in steps:
            print(f"$ letdgl {command}", flush=True)
            with chdir(folder):
                with redirect_stdout(io.StringIO()) as output:
                    run_command(command.split() + ["--json"] * bool(summary))
                if summary:
                    print(f"  {summary(json.loads(output.getvalue()))}")
    print(
        "\nThe sample's pairs, FAQ, log and lexicon are model-written and model-labelled, so that accuracy\n"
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
