"""What an application may add to the commands. Each command finds it as its context's `obj`."""

from pathlib import Path
from typing import TYPE_CHECKING

from typer import Typer

if TYPE_CHECKING:
    from letdgl.cache.inputs import PairReader
    from letdgl.demo.walkthrough import Chapter
    from letdgl.matching.tables import ListRow
    from letdgl.tables.bad_rows import HasToken
    from letdgl.tables.formats.reading import ReadOptions


class Application:
    """This one adds nothing. An application overrides the methods for the files that only it knows."""

    def add_commands(self, app: Typer) -> None:
        """Adds commands, which replace those of the same names."""

    def demo_chapters(self) -> "list[Chapter]":
        return []

    def pair_reader(self, options: "ReadOptions") -> "PairReader":
        from letdgl.cache.inputs import PairReader

        return PairReader(options)

    def read_list(self, source: Path, options: "ReadOptions", has_token: "HasToken") -> "list[ListRow]":
        from letdgl.matching.tables import read_list

        return read_list(source, options, has_token)

    def export(self, source: Path, out: Path, precision: str) -> None:
        from letdgl.runtime.exporting import export_run

        export_run(source, out, precision)
