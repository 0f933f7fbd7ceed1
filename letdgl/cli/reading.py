"""The flags that say how to read a user's table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from letdgl.tables.formats.reading import ReadOptions


@dataclass(frozen=True)
class ReadFlags:
    encoding: Annotated[str | None, Option(help="Of text files. Default: told from the bytes.")] = None
    columns: Annotated[
        str | None,
        Option(metavar="A,B[,LABEL]", help="Names, or positions from 1. Of an FAQ: QUESTION,ANSWER."),
    ] = None
    sheet: Annotated[str | None, Option(help="One sheet of a workbook.")] = None
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Count bad rows instead of stopping.")] = (
        False
    )
    match_from: Annotated[
        float | None, Option(metavar="GRADE", help="For graded pairs: the lowest grade that is a match.")
    ] = None

    def options(self) -> "ReadOptions":
        from letdgl.tables.formats.reading import ReadOptions

        return ReadOptions(**vars(self))
