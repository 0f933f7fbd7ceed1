"""The FAQ's commands, and the files that it adds to the library's. Each imports what it needs as it runs."""

from pathlib import Path
from typing import Any

from typer import Typer

from letdgl.cli.application import Application
from letdgl.cli.flags import add_command, with_code
from letdgl_faq.cli import history, indexes, learning, serve

_COMMANDS: list[Any] = [
    indexes.build,
    indexes.ask,
    indexes.evaluate,
    indexes.sheet,
    history.history,
    history.undo,
]
_COMMANDS += [learning.review, learning.learn, learning.topics, learning.forget]


class FaqApplication(Application):
    def add_commands(self, app: Typer) -> None:
        group = Typer(help="Answer from an FAQ sheet.", no_args_is_help=True, rich_markup_mode=None)
        for function in _COMMANDS:
            add_command(group, "eval" if function is indexes.evaluate else function.__name__, function)
        app.add_typer(group, name="faq")
        add_command(app, "serve", with_code(serve.serve))

    def demo_chapters(self) -> Any:
        from letdgl_faq.demo import CHAPTERS

        return CHAPTERS

    def pair_reader(self, options: Any) -> Any:
        from letdgl_faq.sheets.pairs import SheetPairReader

        return SheetPairReader(options)

    def read_list(self, source: Path, options: Any, has_token: Any) -> Any:
        from letdgl.matching.tables import ListRow
        from letdgl_faq.sheets.rows import read_faq_rows

        return [
            ListRow(row.wordings, row.cells) for row in read_faq_rows(source, options, has_token=has_token)
        ]

    def export(self, source: Path, out: Path, precision: str) -> None:
        from letdgl_faq.jobs.exporting import export_index
        from letdgl_faq.store.folder import INDEX_FORMAT

        (export_index if INDEX_FORMAT.holds(source) else super().export)(source, out, precision)
