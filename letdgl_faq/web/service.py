"""The library's service, with an index to answer from and a log of the messages."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from pydantic import BaseModel, Field
from starlette.responses import Response

from letdgl.matching.matcher import Matcher
from letdgl.serving.refusals import Refusal
from letdgl.serving.reloading import Watched, watched_run
from letdgl.serving.scheduler import Lane
from letdgl.serving.service import Service, checked, cost_of
from letdgl.text.tokenizer import has_visible_character
from letdgl_faq.faults import Conflict, Fault
from letdgl_faq.index.open_index import Index
from letdgl_faq.limits import MAX_FAQ_RESULTS
from letdgl_faq.results import Answer, outcome
from letdgl_faq.scoring.answers import Among
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.store.folder import INDEX_FORMAT
from letdgl_faq.store.message_log import LogUnavailable
from letdgl_faq.web.recorder import Recorder
from letdgl_faq.web.rights import KeeperRights

_DIFY_WRONG_KEY = 1002


class AskRequest(BaseModel):
    query: str
    top: int = Field(3, ge=1, le=MAX_FAQ_RESULTS)


class FaqService(Service):
    """Its folder may hold a run in the place of an index, and then the FAQ's routes say so."""

    rights: KeeperRights
    page_folders = (*Service.page_folders, Path(__file__).with_name("page"))

    def __init__(self, folder: Path, rights: KeeperRights, recorder: Recorder | None, **how: Any) -> None:
        """`how` holds the `words`, `device` and `precision` to load with."""
        self.has_index, self.recorder = INDEX_FORMAT.holds(folder), recorder
        self._labelled: tuple[object, dict[str, str]] = None, {}
        super().__init__(folder, (_watched_index if self.has_index else watched_run)(folder, **how), rights)
        self._questions = prometheus.Counter(
            "letdgl_questions", "Asked of the FAQ.", ["answered", "verdict"], registry=self.registry
        )
        # A keeper's change must wait neither for a review nor for a database that is slow to fail.
        self.edits, self.studies = Lane(), Lane()
        self.jobs += [self.edits.work, self.studies.work]
        if recorder:
            self.jobs.append(recorder.work)
            self.add_gauge("letdgl_log_failing", "1 while the log fails.", lambda: recorder.is_failing)
            self.add_gauge("letdgl_log_lost", "Messages that were never logged.", lambda: recorder.n_lost)

    @property
    def index(self) -> Index:
        if not self.has_index:
            remedy = "Serve a folder that `letdgl faq build` wrote."
            raise Refusal(404, "no_faq", f"This service holds a run and no FAQ. {remedy}")
        return self.watched.current

    @property
    def matcher(self) -> Matcher:
        return self.index.snapshot.encoder.model.matcher if self.has_index else super().matcher

    def info(self) -> dict[str, Any]:
        index = self.index if self.has_index else None
        about = index and {"entries": len(index.contents.entries), "threshold": index.contents.threshold}
        return super().info() | {"faq": about}

    def link(self) -> str:
        return f"#key={self.rights.keeper_key}" if self.rights.is_key_made else ""

    def refuse(self, error: Exception, path: str) -> Response:
        """OpenAI's clients read `error.message`, and Dify takes only 403 as a wrong key."""
        if isinstance(error, LogUnavailable):
            error = Refusal(503, "log_unavailable", str(error))
        elif isinstance(error, Fault):
            status = 409 if isinstance(error, Conflict) else 422
            error = Refusal(status, error.code, str(error), **error.details)
        refusal = Refusal.of(error)
        if path in ("/v1/chat/completions", "/v1/models"):
            described = {"message": refusal.message, "type": refusal.kind, "code": refusal.code}
            refusal.details["error"] = described
        if (path, refusal.status) == ("/retrieval", 401):
            refusal.status = 403
            refusal.details |= {"error_code": _DIFY_WRONG_KEY, "error_msg": refusal.message}
        return refusal.response()

    async def ask(self, query: str, top: int, *, reasons: bool = False, among: Among = None) -> Answer:
        """Answers a customer's question, and counts and logs it."""
        if among:
            ask = partial(self.index.snapshot.ask, [checked(query)], top, reasons=reasons, among=among)
            (answer,) = await self.scheduler.run_whole(ask, cost_of(query))
        else:
            (answer,) = await self.try_questions([query], top, reasons=reasons)
        self._questions.labels(str(answer["is_match"]).lower(), outcome(answer)).inc()
        if self.recorder and has_visible_character(query) and answer["cause"] not in ("greeting", "thanks"):
            self.recorder.note_answer(answer)
        return answer

    async def try_questions(self, queries: Sequence[str], top: int, *, reasons: bool = False) -> list[Answer]:
        asked = [(checked(query), top, reasons) for query in queries]
        costs = [cost_of(query) + top for query in queries]
        return await self.scheduler.run(self._answers, asked, costs, n_texts=len(asked))

    def ids_by_label(self) -> dict[str, str]:
        """Holds earlier labels too, since an entry may be renamed while a customer looks at its menu."""
        search, (seen, ids) = self.index.search, self._labelled
        if seen is not search:
            ids = ids | {label: entry.id for label, entry in zip(search.labels, search.entries, strict=True)}
            self._labelled = search, ids
        return ids

    def pick(self, query: str, name: str) -> FaqEntry:
        """Logs which suggestion a customer chose. Its `name` is its id, its label or its question."""
        search, labelled = self.index.search, self.ids_by_label().get(name, name)
        entries = enumerate(search.entries)
        found = [at for at, each in entries if each.id == labelled or each.wordings[0] == name]
        if not found:
            raise Refusal(404, "entry_gone", "No entry has this id or question.")
        if len(found) > 1:
            raise Refusal(409, "ambiguous", "Several entries have this question. Send the suggestion's `id`.")
        if self.recorder:
            self.recorder.note_pick(checked(query), search.labels[found[0]])
        return search.entries[found[0]]

    def _answers(self, asked: list[tuple[str, int, bool]]) -> list[Answer]:
        index, found = self.index, dict[tuple[str, int, bool], Answer]()
        for top, reasons in {each[1:] for each in asked}:
            alike = [each for each in asked if each[1:] == (top, reasons)]
            answers = index.snapshot.ask([each[0] for each in alike], top, reasons=reasons)
            found |= dict(zip(alike, answers, strict=True))
        return [found[each] for each in asked]


def _watched_index(folder: Path, *, words: Path | None, device: str, precision: str) -> Watched[Index]:
    def load(earlier: Index | None) -> Index:
        if earlier and not words and earlier.is_latest():  # the change was this process's own
            return earlier
        index = Index.load(folder, words, device, precision, earlier)
        # Asked once, so that no request waits for what the first one sets up.
        index.snapshot.ask(index.snapshot.wordings[:1], 1, reasons=True)
        return index

    return Watched(load, [folder / INDEX_FORMAT.index_name, words])
