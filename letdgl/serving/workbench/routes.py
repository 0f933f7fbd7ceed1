"""The routes that need the keeper's key."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse

from letdgl.errors import LetdglError
from letdgl.faq.faq import Faq
from letdgl.faq.learning.decisions import write_review
from letdgl.limits import MAX_MESSAGES_READ, MAX_REVIEWED
from letdgl.serving.refusals import Refusal
from letdgl.serving.routes import AskRequest
from letdgl.serving.workbench import changes
from letdgl.serving.workbench.changes import Report
from letdgl.serving.workbench.workbench import Workbench
from letdgl.tables.formats.writing import write_table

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
        """The entries, decisions, corrections and replies."""
        return await workbench.read(lambda faq: _json(workbench.state(faq)))

    @router.post("/keeper/ask")
    async def try_question(request: AskRequest) -> dict[str, Any]:
        """As /faq/ask, but it is no customer's message, and is not logged."""
        await workbench.read(lambda _: None)
        return (await workbench.service.try_questions([request.query], request.top, reasons=True))[0]

    async def studied(name: str, study: Callable[[Faq, list[str]], list[dict[str, Any]]]) -> Response:
        def job(faq: Faq) -> Response:
            texts = _undecided(workbench, faq)
            if n_left := workbench.read_ahead(faq, texts):
                return _json({"unread": n_left}, 202)
            return _json({name: study(faq, texts)})

        return await workbench.study(job)

    @router.get("/keeper/review")
    async def review(count: Count = None) -> Response:
        """The messages most worth a decision. While new ones are being read it gives 202: ask again."""
        return await studied("messages", lambda faq, texts: faq.review(count, messages=texts))

    @router.get("/keeper/topics")
    async def topics(count: Count = None) -> Response:
        """What customers ask that the FAQ does not cover. It may give 202, as the review does."""
        return await studied("topics", lambda faq, texts: _open_topics(faq, count, texts))

    @router.get("/keeper/progress")
    async def progress(minutes_east: Annotated[int, Query(ge=-720, le=840)] = 0) -> dict[str, Any]:
        """Days begin in the time zone that is `minutes_east` of UTC."""
        return await workbench.progress(60 * minutes_east)

    @router.get("/faq/unanswered")
    async def unanswered() -> list[dict[str, Any]]:
        """The questions that lately got no answer."""
        return await workbench.study(lambda _: workbench.unanswered())


def _add_changing(router: APIRouter, workbench: Workbench) -> None:
    @router.post("/keeper/entries")
    async def change_entry(change: changes.EntryChange) -> Report:
        return await workbench.edit(change.apply)

    @router.post("/keeper/decisions")
    async def decide(change: changes.Decisions) -> Report:
        return await workbench.edit(change.apply)

    @router.post("/keeper/undo")
    async def undo_decisions(change: changes.Undoing) -> Report:
        return await workbench.edit(change.apply)

    @router.post("/keeper/corrections")
    async def change_correction(change: changes.CorrectionChange) -> Report:
        return await workbench.edit(change.apply)

    @router.post("/keeper/replies")
    async def change_reply(change: changes.ReplyChange) -> Report:
        return await workbench.edit(change.apply)

    @router.delete("/keeper/messages")
    async def forget_messages() -> Report:
        """Deletes the logged messages. The decided ones stay."""
        await workbench.forget_messages()
        return {}


def _add_sheets(router: APIRouter, workbench: Workbench) -> None:
    @router.get("/keeper/faq.xlsx", response_class=Response)
    async def faq_sheet() -> Response:
        """As `letdgl faq sheet` writes it."""
        return await workbench.study(lambda faq: _sheet("faq.xlsx", faq.write_sheet))

    @router.get("/keeper/review.xlsx", response_class=Response)
    async def review_sheet(count: Count = None) -> Response:
        """As `letdgl faq review --out` writes it."""
        found = await workbench.study(lambda faq: faq.review(count, messages=_undecided(workbench, faq)))
        return await workbench.study(lambda _: _sheet("review.xlsx", lambda path: write_review(path, found)))

    @router.get("/keeper/topics.xlsx", response_class=Response)
    async def topics_sheet(count: Count = None) -> Response:
        """As `letdgl faq topics --out` writes it."""

        def write(faq: Faq, path: Path) -> None:
            from letdgl.faq.learning.topics import write_topics

            write_topics(path, _open_topics(faq, count, _undecided(workbench, faq)))

        return await workbench.study(lambda faq: _sheet("topics.xlsx", lambda path: write(faq, path)))

    @router.get("/faq/unanswered.xlsx", response_class=Response)
    async def unanswered_sheet() -> Response:
        """The questions that lately got no answer, with an empty column for their answers."""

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

        def learn(faq: Faq) -> Report:
            with TemporaryDirectory() as folder:
                (path := Path(folder, f"review.{kind}")).write_bytes(content)
                try:
                    return faq.learn(path)
                except LetdglError as error:
                    raise Refusal(422, "bad_sheet", str(error).replace(str(path), path.name)) from error

        return await workbench.edit(learn)


def _undecided(workbench: Workbench, faq: Faq) -> list[str]:
    decided = faq.decisions
    return [
        each.text for each in workbench.messages(MAX_MESSAGES_READ)[::-1] if each.text.strip() not in decided
    ]


def _open_topics(faq: Faq, count: int | None, texts: list[str]) -> list[dict[str, Any]]:
    """A topic whose examples have all been decided needs the keeper no more."""
    decided = faq.decisions
    return [
        {name: value for name, value in topic.items() if name != "rows"}
        for topic in faq.topics(count, messages=texts)
        if not all(text in decided for text in topic["examples"])
    ]


def _json(content: Any, status: int = 200) -> Response:
    """Made in the job's thread, since a large FAQ would hold up the event loop."""
    return JSONResponse(content, status, {"Cache-Control": "no-store"})


def _sheet(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"Content-Disposition": f"attachment; filename={name}", "Cache-Control": "no-store"}
        return Response(path.read_bytes(), headers=headers, media_type=_XLSX)
