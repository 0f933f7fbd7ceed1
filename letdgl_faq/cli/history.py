"""The commands that list an index's steps, and take one back."""

from typing import Annotated, Any

from typer import Argument, Option

from letdgl.cli.flags import Json, print_json
from letdgl_faq.cli.consent import Yes, with_consent
from letdgl_faq.cli.indexes import IndexFolder


def history(
    index: IndexFolder,
    *,
    count: Annotated[int | None, Option(min=1, help="List only this many steps.")] = None,
    json: Json = False,
) -> None:
    """List the changes that were made to an index, the latest first."""
    from letdgl_faq.index.open_index import Index
    from letdgl_faq.report.history import print_history

    (print_json if json else print_history)(Index.load(index).history(count))


def undo(
    index: IndexFolder,
    step: Annotated[
        int | None, Argument(help="The step to undo. Default: the latest that still holds.")
    ] = None,
    *,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Take back a step of the history. That is a new step, which can be undone too."""
    from letdgl_faq.index.open_index import Index
    from letdgl_faq.report.history import print_step

    faq = Index.load(index)

    def work(yes: bool) -> Any:
        with faq.editing("undo") as latest:
            latest.undo(step, yes=yes)
        return faq.history(1)[0]

    (print_json if json else print_step)(with_consent(work, yes))
