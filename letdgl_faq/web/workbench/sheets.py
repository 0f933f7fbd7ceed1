"""The routes by which sheets leave the workbench and come back."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeVar

from fastapi import APIRouter, Request, Response

from letdgl.errors import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl.tables.formats.writing import write_table
from letdgl_faq.evaluation.checks import checks_of
from letdgl_faq.faults import Conflict, Fault
from letdgl_faq.index.descriptions import described
from letdgl_faq.index.open_index import Index
from letdgl_faq.jobs.transferring import read_rows, take_log, take_sheet
from letdgl_faq.learning.decisions import decide
from letdgl_faq.learning.review_sheet import read_decisions, write_review
from letdgl_faq.learning.topics import write_topics
from letdgl_faq.sheets.logs import read_messages
from letdgl_faq.sheets.queries import read_queries
from letdgl_faq.store.contents import changes_between
from letdgl_faq.store.sheet import UNANSWERED_COLUMNS, write_sheet
from letdgl_faq.web.workbench.changes import Report
from letdgl_faq.web.workbench.workbench import Count, Workbench

Kind = Literal["xlsx", "xls", "csv", "tsv", "txt", "md", "json", "jsonl"]
Result = TypeVar("Result")
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def add_downloads(router: APIRouter, workbench: Workbench) -> None:
    async def download(name: str, write: Callable[[Path, Index], None]) -> Response:
        def job(index: Index) -> Response:
            with TemporaryDirectory() as folder:
                write(path := Path(folder, name), index)
                headers = {"Content-Disposition": f"attachment; filename={name}", "Cache-Control": "no-store"}
                return Response(path.read_bytes(), headers=headers, media_type=_XLSX)

        return await workbench.study(job)

    @router.get("/keeper/faq.xlsx", response_class=Response)
    async def faq_sheet() -> Response:
        """Gives the sheet of `letdgl faq sheet`."""

        def write(path: Path, index: Index) -> None:
            saved = index.saved
            write_sheet(path, saved.contents.entries.values(), saved.history.versions[-1])

        return await download("faq.xlsx", write)

    @router.get("/keeper/review.xlsx", response_class=Response)
    async def review_sheet(count: Count = None) -> Response:
        """Gives the sheet of `letdgl faq review --out`."""
        return await download(
            "review.xlsx", lambda path, index: write_review(path, workbench.review(index, count))
        )

    @router.get("/keeper/topics.xlsx", response_class=Response)
    async def topics_sheet(count: Count = None) -> Response:
        """Gives the sheet of `letdgl faq topics --out`."""
        return await download(
            "topics.xlsx", lambda path, index: write_topics(path, workbench.topics(index, count))
        )

    @router.get("/faq/unanswered.xlsx", response_class=Response)
    async def unanswered_sheet() -> Response:
        """Gives the questions that lately got no answer. It builds as a sheet of topics does."""

        def write(path: Path, _: Index) -> None:
            rows = [
                [each["query"], None, *map(each.get, UNANSWERED_COLUMNS)] for each in workbench.unanswered()
            ]
            write_table(path, ["question", "answer", *UNANSWERED_COLUMNS], rows)

        return await download("unanswered.xlsx", write)


def add_uploads(router: APIRouter, workbench: Workbench) -> None:
    @router.post("/keeper/faq.{kind}")
    async def take_faq(
        kind: Kind,
        request: Request,
        preview: bool = False,
        version: str | None = None,
        prefer_sheet: bool = False,
        replace: bool = False,
    ) -> Report:
        """The body is an FAQ sheet. A `preview` changes nothing, and gives the `version` to send."""
        content = await request.body()

        def take(index: Index) -> Report:
            before = index.saved
            if version not in (None, before.history.versions[-1]):
                raise Conflict("stale_preview", "The FAQ has changed since the preview. Look at a new one.")
            rows = _read(index, f"faq.{kind}", content, read_rows)
            taken = take_sheet(index, rows, prefers_sheet=prefer_sheet, yes=preview or replace)
            changes = described(index.draft, changes_between(before.contents, index.contents))
            return {"version": before.history.versions[-1], "changes": changes, "conflicts": taken.conflicts}

        if preview:
            return await workbench.study(lambda index: take(Index(index.folder, index.saved)))
        return await workbench.edit(take, "upload")

    @router.post("/keeper/review.{kind}")
    async def take_review(kind: Kind, request: Request, replace: bool = False) -> Report:
        """The body is a filled review, as `letdgl faq learn` takes it."""
        content = await request.body()

        def learn(index: Index) -> Report:
            decisions, _ = _read(
                index, f"review.{kind}", content, lambda path: read_decisions(path, index.draft)
            )
            return decide(index, decisions, yes=replace)

        return await workbench.edit(learn, "upload")

    @router.post("/keeper/log.{kind}")
    async def take_messages(kind: Kind, request: Request, column: str = "", staff: str = "") -> Report:
        """The body is a log of customers' messages, as `letdgl faq build --log` takes it."""
        content, options = await request.body(), ReadOptions(columns=column or None)

        def take(index: Index) -> Report:
            messages = _read(
                index, f"log.{kind}", content, lambda path: read_messages(path, options, staff=staff.split())
            )
            return {"messages": int(take_log(index, messages).counts.sum())}

        return await workbench.edit(take, "upload")

    @router.post("/keeper/checks.{kind}")
    async def take_checks(kind: Kind, request: Request) -> Report:
        """The body holds test questions, as `letdgl faq build --check` takes them."""
        content = await request.body()
        return await workbench.edit(lambda index: _take_checks(index, f"checks.{kind}", content), "upload")


def _take_checks(index: Index, name: str, content: bytes) -> Report:
    entries = list(index.contents.entries.values())
    checks = _read(index, name, content, lambda path: checks_of(read_queries(path), entries))
    index.change(replace(index.contents, checks=checks))
    return {"questions": len(checks)}


def _read(index: Index, name: str, content: bytes, read: Callable[[Path], Result]) -> Result:
    """The file lies where the next writer clears away what a killed one has left."""
    with TemporaryDirectory(dir=index.stage) as folder:
        (path := Path(folder, name)).write_bytes(content)
        try:
            return read(path)
        except LetdglError as error:
            code, details = (
                (error.code, error.details) if isinstance(error, Fault) else ("bad_sheet", dict[str, Any]())
            )
            raise Fault(code, str(error).replace(str(path), name), **details) from error
