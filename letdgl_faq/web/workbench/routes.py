"""The routes that need the keeper's key."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse

from letdgl.errors import LetdglError
from letdgl.serving.refusals import Refusal
from letdgl.tables.formats.writing import write_table
from letdgl_faq.index import Index
from letdgl_faq.learning.decisions import read_decisions, write_review
from letdgl_faq.learning.review import review
from letdgl_faq.learning.topics import topics, write_topics
from letdgl_faq.limits import MAX_REVIEWED
from letdgl_faq.results import ReviewItem, Topic
from letdgl_faq.store.sheet import write_sheet
from letdgl_faq.web.service import AskRequest
from letdgl_faq.web.workbench import changes
from letdgl_faq.web.workbench.changes import Report
from letdgl_faq.web.workbench.workbench import Workbench

Count = Annotated[int | None, Query(ge=1, le=MAX_REVIEWED)]
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def keeper_routes(workbench: Workbench) -> APIRouter:
    async def not_cached(response: Response) -> None:
        response.headers["Cache-Control"] = "no-store"

    router = APIRouter(tags=["keeper"], dependencies=[Depends(not_cached)])
    _add_reading(router, workbench)
    _add_changing(router, workbench)
    _add_sheets(router, workbench)
    return router


def _add_reading(router: APIRouter, workbench: Workbench) -> None:
    @router.get("/keeper/faq")
    async def state() -> Response:
        """Gives the entries, decisions, corrections and replies."""
        return await workbench.read(lambda index: _json(workbench.state(index)))

    @router.post("/keeper/ask")
    async def try_question(request: AskRequest) -> Any:
        """Answers as /faq/ask does, but does not log the question."""
        await workbench.read(lambda _: None)
        return (await workbench.service.try_questions([request.query], request.top, reasons=True))[0]

    async def studied(
        name: str, study: Callable[[Workbench, Index, Any], list[Any]], count: Count
    ) -> Response:
        def job(index: Index) -> Response:
            if n_left := workbench.encode_messages(index):
                return _json({"unread": n_left}, 202)
            found = study(workbench, index, count)
            return _json({name: [{key: each[key] for key in each if key != "rows"} for each in found]})

        return await workbench.study(job)

    @router.get("/keeper/review")
    async def to_review(count: Count = None) -> Response:
        """Gives the messages most worth a decision. While new ones are being read it gives 202: ask again."""
        return await studied("messages", _review, count)

    @router.get("/keeper/topics")
    async def open_topics(count: Count = None) -> Response:
        """Gives what customers ask that the FAQ does not cover. It may give 202, as the review does."""
        return await studied("topics", _open_topics, count)

    @router.get("/keeper/progress")
    async def progress(minutes_east: Annotated[int, Query(ge=-720, le=840)] = 0) -> dict[str, Any]:
        """Days begin in the time zone that is `minutes_east` of UTC."""
        return await workbench.progress(60 * minutes_east)

    @router.get("/faq/unanswered")
    async def unanswered() -> list[dict[str, Any]]:
        """Gives the questions that lately got no answer."""
        return await workbench.study(lambda _: workbench.unanswered())


def _add_changing(router: APIRouter, workbench: Workbench) -> None:
    for path, form in changes.FORMS.items():

        @router.post(f"/keeper/{path}", name=f"change_{path}")
        async def change(change: form) -> Report:  # type: ignore[valid-type]
            return await workbench.edit(change.apply)  # type: ignore[attr-defined]

    @router.delete("/keeper/messages")
    async def forget_messages() -> Report:
        """Deletes the logged messages. The decided ones stay."""
        await workbench.forget_messages()
        return {}


def _add_sheets(router: APIRouter, workbench: Workbench) -> None:
    @router.get("/keeper/faq.xlsx", response_class=Response)
    async def faq_sheet() -> Response:
        """Gives the sheet of `letdgl faq sheet`."""
        return await workbench.study(
            lambda index: _sheet("faq.xlsx", lambda path: write_sheet(path, index.contents))
        )

    @router.get("/keeper/review.xlsx", response_class=Response)
    async def review_sheet(count: Count = None) -> Response:
        """Gives the sheet of `letdgl faq review --out`."""
        found = await workbench.study(lambda index: _review(workbench, index, count))
        return await workbench.study(lambda _: _sheet("review.xlsx", lambda path: write_review(path, found)))

    @router.get("/keeper/topics.xlsx", response_class=Response)
    async def topics_sheet(count: Count = None) -> Response:
        """Gives the sheet of `letdgl faq topics --out`."""
        found = await workbench.study(lambda index: _open_topics(workbench, index, count))
        return await workbench.study(lambda _: _sheet("topics.xlsx", lambda path: write_topics(path, found)))

    @router.get("/faq/unanswered.xlsx", response_class=Response)
    async def unanswered_sheet() -> Response:
        """Gives the questions that lately got no answer, with an empty column for their answers."""

        def write(path: Path) -> None:
            rows = [
                [each["query"], None, each["times"], each["nearest"], each["time"]]
                for each in workbench.unanswered()
            ]
            write_table(path, ["question", "answer", "times", "nearest", "time"], rows)

        return await workbench.study(lambda _: _sheet("unanswered.xlsx", write))

    @router.post("/keeper/review.{kind}")
    async def learn_sheet(kind: Literal["xlsx", "xls", "csv", "tsv"], request: Request) -> Report:
        """The body is a filled review, as `letdgl faq learn` takes it."""
        content = await request.body()

        def learn(index: Index) -> Report:
            with TemporaryDirectory() as folder:
                (path := Path(folder, f"review.{kind}")).write_bytes(content)
                try:
                    return index.learn(read_decisions(path, index.contents))
                except LetdglError as error:
                    raise Refusal(422, "bad_sheet", str(error).replace(str(path), path.name)) from error

        return await workbench.edit(learn)


def _review(workbench: Workbench, index: Index, count: int | None) -> list[ReviewItem]:
    return review(index.search, workbench.log(index), count)


def _open_topics(workbench: Workbench, index: Index, count: int | None) -> list[Topic]:
    """A topic whose examples have all been decided needs the keeper no more."""
    decided, found = index.contents.decisions(), topics(workbench.log(index), index.search, count)
    return [topic for topic in found if not all(text in decided for text in topic["examples"])]


def _json(content: Any, status: int = 200) -> Response:
    """It is called in the job's thread, since a large FAQ would hold up the event loop."""
    return JSONResponse(content, status, {"Cache-Control": "no-store"})


def _sheet(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"Content-Disposition": f"attachment; filename={name}", "Cache-Control": "no-store"}
        return Response(path.read_bytes(), headers=headers, media_type=_XLSX)
