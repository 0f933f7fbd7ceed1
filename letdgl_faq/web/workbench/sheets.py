"""The routes by which sheets leave the workbench and come back."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple, TypeVar

from fastapi import APIRouter, Depends, Request, Response

from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import BadRows
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.formats.writing import write_table
from letdgl_faq.faults import Conflict, Fault
from letdgl_faq.index.descriptions import described
from letdgl_faq.index.open_index import Index
from letdgl_faq.jobs.transferring import read_rows, store_checks, take_log, take_sheet
from letdgl_faq.learning.decisions import decide
from letdgl_faq.learning.review_sheet import read_decisions, write_review
from letdgl_faq.learning.topics import write_topics
from letdgl_faq.sheets.logs import read_messages
from letdgl_faq.sheets.queries import read_queries
from letdgl_faq.store.contents import changes_between
from letdgl_faq.store.sheet import UNANSWERED_COLUMNS, write_sheet
from letdgl_faq.web.workbench.changes import Report
from letdgl_faq.web.workbench.workbench import NOT_CACHED, Count, Workbench

Kind = Literal["xlsx", "xls", "csv", "tsv", "txt", "md", "json", "jsonl"]
Result = TypeVar("Result")
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Upload(NamedTuple):
    name: str
    content: bytes

    def read(self, index: Index, read: Callable[[Path], Result]) -> Result:
        """The file lies where the next writer clears away what a killed one has left."""
        with TemporaryDirectory(dir=index.stage) as folder:
            (path := Path(folder, self.name)).write_bytes(self.content)
            try:
                return read(path)
            except LetdglError as error:
                raise _for_the_page(error, path) from error


def _for_the_page(error: LetdglError, path: Path) -> Fault:
    """Leaves out the file's folder, and the remedies that need a flag of the command line."""
    first, *rest = re.split(r"(?<=\.) ", str(error).replace(str(path), path.name))
    message = " ".join([first, *(each for each in rest if "--" not in each)])
    if isinstance(error, Fault):
        return Fault(error.code, message, **error.details)
    if isinstance(error, BadRows):
        return Fault("bad_rows", message, rows=[{"row": at, "code": f"row_{why}"} for at, why in error.rows])
    return Fault("bad_sheet", message)


async def _upload(kind: Kind, request: Request) -> Upload:
    return Upload(request.url.path.rpartition("/")[2], await request.body())


Uploaded = Annotated[Upload, Depends(_upload)]


def add_downloads(router: APIRouter, workbench: Workbench) -> None:
    async def download(name: str, write: Callable[[Path, Index], None]) -> Response:
        def job(index: Index) -> Response:
            with TemporaryDirectory() as folder:
                write(path := Path(folder, f"{name}.xlsx"), index)
                headers = {"Content-Disposition": f"attachment; filename={path.name}", **NOT_CACHED}
                return Response(path.read_bytes(), headers=headers, media_type=_XLSX)

        return await workbench.study(job)

    @router.get("/keeper/faq.xlsx", response_class=Response)
    async def faq_sheet() -> Response:
        """Gives the sheet of `letdgl faq sheet`."""

        def write(path: Path, index: Index) -> None:
            saved = index.saved
            write_sheet(path, saved.contents.entries.values(), saved.history.versions[-1])

        return await download("faq", write)

    @router.get("/keeper/review.xlsx", response_class=Response)
    async def review_sheet(count: Count = None) -> Response:
        """Gives the sheet of `letdgl faq review --out`."""
        return await download("review", lambda out, index: write_review(out, workbench.review(index, count)))

    @router.get("/keeper/topics.xlsx", response_class=Response)
    async def topics_sheet(count: Count = None) -> Response:
        """Gives the sheet of `letdgl faq topics --out`."""
        return await download("topics", lambda out, index: write_topics(out, workbench.topics(index, count)))

    @router.get("/faq/unanswered.xlsx", response_class=Response)
    async def unanswered_sheet() -> Response:
        """Gives the questions that lately got no answer. It builds as a sheet of topics does."""

        def write(path: Path, _: Index) -> None:
            rows = [
                [each["query"], None, *map(each.get, UNANSWERED_COLUMNS)] for each in workbench.unanswered()
            ]
            write_table(path, ["question", "answer", *UNANSWERED_COLUMNS], rows)

        return await download("unanswered", write)


def add_uploads(router: APIRouter, workbench: Workbench) -> None:
    @router.post("/keeper/faq.{kind}")
    async def take_faq(
        upload: Uploaded,
        preview: bool = False,
        version: str | None = None,
        prefer_sheet: bool = False,
        only_add: bool = False,
        replace: bool = False,
    ) -> Report:
        """The body is an FAQ sheet. A `preview` changes nothing, and gives the `version` to send."""

        def take(index: Index) -> Report:
            before = index.saved
            if version not in (None, before.history.versions[-1]):
                raise Conflict("stale_preview", "The FAQ has changed since the preview. Look at a new one.")
            rows = upload.read(index, read_rows)
            taken = take_sheet(
                index, rows, prefers_sheet=prefer_sheet, yes=preview or replace, only_adds=only_add
            )
            changes = described(index.draft, changes_between(before.contents, index.contents))
            changes.sort(key=lambda each: each["action"])  # added, changed, removed
            return {"version": before.history.versions[-1], "changes": changes, "conflicts": taken.conflicts}

        if preview:
            return await workbench.study(lambda index: take(Index(index.folder, index.saved)))
        return await workbench.edit(take, "upload")

    @router.post("/keeper/review.{kind}")
    async def take_review(upload: Uploaded, replace: bool = False) -> Report:
        """The body is a filled review, as `letdgl faq learn` takes it."""

        def learn(index: Index) -> Report:
            decisions, _ = upload.read(index, lambda path: read_decisions(path, index.draft))
            return decide(index, decisions, yes=replace)

        return await workbench.edit(learn, "upload")

    @router.post("/keeper/log.{kind}")
    async def take_messages(upload: Uploaded, column: str = "", staff: str = "") -> Report:
        """The body is a log of customers' messages, as `letdgl faq build --log` takes it."""
        read = partial(read_messages, options=ReadOptions(columns=column or None), staff=staff.split())

        def take(index: Index) -> Report:
            return {"messages": int(take_log(index, upload.read(index, read)).counts.sum())}

        return await workbench.edit(take, "upload")

    @router.post("/keeper/checks.{kind}")
    async def take_checks(upload: Uploaded) -> Report:
        """The body holds test questions, as `letdgl faq build --check` takes them."""
        return await workbench.edit(
            lambda index: store_checks(index, upload.read(index, read_queries)), "upload"
        )
