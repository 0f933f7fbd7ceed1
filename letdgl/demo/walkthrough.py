"""The main job on the bundled sample, run as the commands that a user would type."""

import shlex
import subprocess
import sys
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.storage.files import write_bytes

_SAMPLE_FILES = ("train.tsv", "dev.tsv", "test.tsv", "faq.tsv", "queries.tsv", "demo.toml")
_COMMANDS = (
    "build train.tsv --lexicon sample --encoder bilstm --out graphs/train",
    "inspect graphs/train --pair 1",
    "inspect graphs/train --html graphs.html --limit 300",
    "train --train graphs/train --dev dev.tsv --config demo.toml --out run --overwrite",
    "eval run test.tsv --html evaluation.html",
    "explain run 苹果手机怎么截图 苹果怎么吃最有营养 --html explanation.html",
)


def walk_through(folder: Path) -> None:
    _copy_sample(folder)
    print(f"$ cd {shlex.quote(str(folder))}")
    for command in _COMMANDS:
        print(f"\n$ letdgl {command}", flush=True)
        arguments = [sys.executable, "-m", "letdgl", *command.split()]
        if subprocess.run(arguments, cwd=folder, check=False).returncode:
            raise LetdglError(f"The demo stopped at `letdgl {command}`.")
    print(
        "\nThat accuracy is only a toy's: a small BiLSTM, trained on a few hundred model-written pairs "
        f"with a model-written lexicon.\nOpen graphs.html, evaluation.html and explanation.html in {folder}."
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
