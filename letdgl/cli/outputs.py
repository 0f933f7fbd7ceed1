"""The guard around every command, by which an output replaces nothing but an earlier output of its kind."""

import inspect
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import BadParameter, Option

log = logging.getLogger(__name__)
_OPENING_BYTES = 2**16
Mark = TypeVar("Mark")


class Output:
    """Marks a parameter as an output, inside its `Annotated`. Every other file of a command is an input."""

    def check(self, path: Path) -> None:
        """Refuses a path that holds anything but an earlier output of this kind."""


class Pattern:
    """Marks an input that an output may replace, since only its settings are taken."""


class FolderOutput(Output):
    """A folder's own format tells whether it may be written, and keeps the user's files in it."""


@dataclass(frozen=True)
class PageOutput(Output):
    mark: str  # what every release has written near the start of such a file

    def check(self, path: Path) -> None:
        from letdgl.tables.formats.overwriting import has_content, left_alone

        if has_content(path):
            with path.open("rb") as file:
                if self.mark.encode() not in file.read(_OPENING_BYTES):
                    raise left_alone(path, "exists and is no earlier output of this kind")


@dataclass(frozen=True)
class TableOutput(Output):
    marks: tuple[str, ...] = ()  # the columns by which an earlier output is known

    def check(self, path: Path) -> None:
        from letdgl.tables.formats.overwriting import columns_of, has_content, left_alone, refuse_lost_parts
        from letdgl.tables.formats.writing import check_table_path

        check_table_path(path)
        if has_content(path):
            refuse_lost_parts(path)
            if self.marks and not set(self.marks) <= set(columns_of(path)):
                raise left_alone(path, "exists and is no earlier output of this command")


Html = Annotated[
    Path | None,
    Option(metavar="FILE", dir_okay=False, help="Also write a page that opens offline."),
    PageOutput(" · letdgl</title>"),
]
TABLE_FILE = Option(
    metavar="FILE",
    help="Write the table to this .csv, .tsv, .jsonl, .xlsx or .parquet file. Default: stdout.",
)


def marked(command: Callable[..., None], kind: type[Mark]) -> dict[str, Mark]:
    """Gives the parameters that have a mark of this kind."""
    return {
        name: each
        for name, parameter in inspect.signature(command).parameters.items()
        for each in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(each, kind)
    }


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Checks a command's outputs before it does any work."""
    kinds = marked(command, Output)
    no_inputs = {*kinds, *marked(command, Pattern)}

    @wraps(command)
    def checked(**flags: Any) -> None:
        outputs = {name: flags[name] for name in kinds if flags[name]}
        inputs = list(_paths(flags[name] for name in flags.keys() - no_inputs)) if outputs else []
        taken: dict[Path, str] = {}
        for name, path in outputs.items():
            if (other := taken.setdefault(path.resolve(), name)) != name:
                raise BadParameter(f"--{other} and --{name} are one file. Give them different names.")
            _refuse_inputs(name, path, inputs)
            kinds[name].check(path)
        command(**flags)

    return checked


def put_table(out: Path | None, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Writes a command's table to its output, or else to stdout."""
    from letdgl.report.terminal.results import print_table
    from letdgl.tables.formats.overwriting import refuse_lost_columns
    from letdgl.tables.formats.writing import write_table

    if out:
        refuse_lost_columns(out, header)
        write_table(out, header, rows)
        log.info("Wrote %d rows to %s.", len(rows), out)
    else:
        print_table(header, rows)


def put_columns(out: Path, columns: Mapping[str, Sequence[Any]]) -> None:
    put_table(out, list(columns), list(zip(*columns.values(), strict=True)))


def _paths(values: Iterable[Any]) -> Iterator[Path]:
    """Flags such as --lexicon take a name or a file, so a text counts wherever it names one."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from _paths(value)
        elif isinstance(value, str | Path) and os.access(value, os.F_OK):  # any text may be given
            yield Path(value)


def _refuse_inputs(name: str, path: Path, inputs: list[Path]) -> None:
    if not path.exists():
        return
    if any(map(path.samefile, inputs)):
        raise BadParameter(
            f"--{name} is an input {'folder' if path.is_dir() else 'file'}. Give it another name."
        )
    if path.is_file():
        from letdgl.cache.folder import CACHE_FORMAT, Cache

        for folder in filter(CACHE_FORMAT.holds, inputs):
            if Cache(folder).was_built_from(path):
                raise BadParameter(
                    f"--{name} is the file that {folder} was built from. Give it another name."
                )
