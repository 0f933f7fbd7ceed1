"""The groups of flags that several commands share, each declared once."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, Typer

from letdgl.plugins import load_code

if TYPE_CHECKING:
    from letdgl.config import Settings
    from letdgl.tables.formats.reading import ReadOptions


def found_run(run: Path | None) -> Path | None:
    from letdgl.storage.shared_runs import run_folder

    return run and run_folder(run)


RunFolder = Annotated[
    Path,
    Argument(
        metavar="RUN",
        callback=found_run,
        help="The model: a folder that train, init or export wrote, or ORG/NAME on Hugging Face.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
WordsFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="A table of corrections, with the columns word, relation and other.",
    ),
]
ModelKind = Annotated[
    str | None, Option(help="The kind of model: let (the default), aligned, or a plug-in's name.")
]


@dataclass(frozen=True)
class RecipeFlags:
    config: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Read settings from this TOML file or shipped config. Flags override them."
        ),
    ] = None
    lexicon: Annotated[
        list[str] | None,
        Option(help="Take senses from openhownet (the default), sample, none or a file. Repeatable."),
    ] = None
    segmenters: Annotated[
        str | None,
        Option(help="A list from jieba, pkuseg, thulac, chars and plug-ins. Default: jieba,pkuseg,thulac."),
    ] = None
    annotators: Annotated[str | None, Option(help="A list of plug-ins that annotate the words.")] = None
    encoder: Annotated[
        str | None,
        Option(help="The encoder: a Hugging Face name, a folder or bilstm. Each model has a default."),
    ] = None
    user_dict: Annotated[
        str | None, Option(metavar="FILE", help="Add these terms to the lattice. The file has one a line.")
    ] = None
    sememe_vectors: Annotated[
        str | None, Option(metavar="FILE", help="Pretrained sememe vectors, in word2vec's text format.")
    ] = None
    max_tokens: Annotated[int | None, Option(help="Truncate a pair to this many tokens. Default: 128.")] = (
        None
    )

    def settings(self, kind: str | None = None) -> "list[Settings]":
        from letdgl.config import read_settings

        recipe = {
            "lexicon": self.lexicon or None,
            "segmenters": _names(self.segmenters),
            "annotators": _names(self.annotators),
            "user_dict": self.user_dict,
            "max_tokens": self.max_tokens,
        }
        model = {"kind": kind, "encoder": self.encoder, "sememe_vectors": self.sememe_vectors}
        return [read_settings(self.config), {"recipe": recipe, "model": model}]


def _names(listed: str | None) -> list[str] | None:
    return None if listed is None else listed.lower().replace("，", ",").replace(",", " ").split()


@dataclass(frozen=True)
class RuntimeFlags:
    device: Annotated[str, Option(help="Where the model runs: auto, cpu, cuda, cuda:N or mps.")] = "auto"
    precision: Annotated[
        str, Option(help="The encoder's precision: auto, fp32, bf16, or int8 for scoring.")
    ] = "auto"


def add_command(app: Typer, name: str, command: Callable[..., None]) -> None:
    """The list of commands shows its first sentence whole, which typer would cut at the terminal's edge."""
    app.command(name, short_help=(command.__doc__ or "").splitlines()[0])(command)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each dataclass parameter as its fields, and hand the command the dataclass."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }

    @wraps(command)
    def grouped(**flags: Any) -> None:
        made = {
            name: group(**{f.name: flags.pop(f.name) for f in fields(group)})
            for name, group in groups.items()
        }
        command(**flags, **made)

    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    flat += [
        parameter for group in groups.values() for parameter in inspect.signature(group).parameters.values()
    ]
    return _with_parameters(grouped, flat)


def with_code(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flag `--code`, whose files are run before it."""

    @wraps(command)
    def after_code(code: list[Path] | None, **flags: Any) -> None:
        for path in code or ():
            load_code(path)
        command(**flags)

    option = Option(
        metavar="FILE.py", exists=True, dir_okay=False, help="Load plug-ins from this file. Repeatable."
    )
    added = inspect.Parameter(
        "code", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[list[Path] | None, option]
    )
    return _with_parameters(after_code, [*inspect.signature(command).parameters.values(), added])


def _with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    keywords = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    command.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return command


def print_json(value: object) -> None:
    # JSON escapes only the first block of control characters, and terminals obey the second too.
    text = json.dumps(value, ensure_ascii=False, indent=1)
    print(re.sub("[\x7f-\x9f]", lambda control: json.dumps(control[0])[1:-1], text))


@dataclass(frozen=True)
class ReadFlags:
    encoding: Annotated[
        str | None, Option(help="The encoding of a text file. By default it is detected.")
    ] = None
    columns: Annotated[
        str | None,
        Option(
            metavar="A,B[,LABEL]",
            help="The columns to read, by name or by position from 1. For an FAQ, QUESTION,ANSWER.",
        ),
    ] = None
    sheet: Annotated[str | None, Option(help="The sheet of a workbook to read, by name or position.")] = None
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Skip rows that cannot be read, instead of stopping.")
    ] = False
    match_from: Annotated[
        float | None, Option(metavar="GRADE", help="Read grades as matches, from this grade up.")
    ] = None
    task: Annotated[
        Literal["match", "classes", "grades"] | None,
        Option(help="What the labels are. Default: match, or that of the run or cache."),
    ] = None

    def options(self) -> "ReadOptions":
        from letdgl.tables.formats.reading import ReadOptions

        return ReadOptions(**vars(self))
