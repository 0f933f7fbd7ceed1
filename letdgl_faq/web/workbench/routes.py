"""The routes that need the keeper's key."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import JSONResponse

from letdgl_faq.index.open_index import Index
from letdgl_faq.jobs.forgetting import cost_of_forgetting
from letdgl_faq.web.service import AskRequest
from letdgl_faq.web.workbench import changes, sheets
from letdgl_faq.web.workbench.changes import Report
from letdgl_faq.web.workbench.workbench import NOT_CACHED, Count, Workbench


def keeper_routes(workbench: Workbench) -> APIRouter:
    async def not_cached(response: Response) -> None:
        response.headers.update(NOT_CACHED)

    router = APIRouter(tags=["keeper"], dependencies=[Depends(not_cached)])
    _add_reading(router, workbench)
    _add_changing(router, workbench)
    sheets.add_downloads(router, workbench)
    sheets.add_uploads(router, workbench)
    return router


def _add_reading(router: APIRouter, workbench: Workbench) -> None:
    @router.get("/keeper/faq")
    async def state() -> Response:
        """Gives the entries, decisions, corrections and replies."""
        return await workbench.read(lambda index: _json(workbench.state(index)))

    @router.get("/keeper/history")
    async def history(count: Annotated[int, Query(ge=1)] = 100) -> Response:
        """Gives the steps of `letdgl faq history --json`, and whether test questions are being asked."""
        is_measuring = workbench.is_measuring  # read first, so that the steps hold all that is measured
        return await workbench.study(
            lambda index: _json({"steps": index.history(count), "is_measuring": is_measuring})
        )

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
        return await studied("messages", Workbench.review, count)

    @router.get("/keeper/topics")
    async def open_topics(count: Count = None) -> Response:
        """Gives what customers ask that the FAQ does not cover. It may give 202, as the review does."""
        return await studied("topics", Workbench.topics, count)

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
    async def forget_messages(preview: bool = False) -> Report:
        """Deletes the text of every customer's message. A `preview` only says what that would cost."""
        return await (workbench.study(cost_of_forgetting) if preview else workbench.forget_messages())


def _json(content: Any, status: int = 200) -> Response:
    """It is called in the job's thread, since a large FAQ would hold up the event loop."""
    return JSONResponse(content, status, NOT_CACHED)
