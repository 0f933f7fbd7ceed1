"""Sheets and logs going into an index, and its own sheet coming out. The command and the page share these."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.tables.formats.overwriting import has_content
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl.text.tokenizer import has_visible_character
from letdgl_faq.evaluation.checks import checks_of
from letdgl_faq.faults import Fault
from letdgl_faq.index.open_index import Index
from letdgl_faq.index.parts import read_contents
from letdgl_faq.learning.decisions import new_message_id
from letdgl_faq.learning.review_sheet import is_review
from letdgl_faq.scoring.message_graph import FEWEST_MESSAGES, MessageGraph
from letdgl_faq.sheets.entries import FaqEntry, read_faq
from letdgl_faq.sheets.queries import LabelledQuery
from letdgl_faq.store.contents import NOT_COVERED
from letdgl_faq.store.folder import write_part
from letdgl_faq.store.importing import Import, imported
from letdgl_faq.store.log import Log
from letdgl_faq.store.sheet import as_sheet, write_sheet


def read_rows(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> list[FaqEntry]:
    rows = read_faq(source, options, has_token=has_visible_character)
    if is_review(list(rows[0].extra)):
        raise Fault("is_review", "That is a review, and no FAQ sheet. `letdgl faq learn` takes it.")
    return rows


def take_sheet(
    index: Index, rows: Sequence[FaqEntry], *, prefers_sheet: bool, yes: bool, only_adds: bool = False
) -> Import:
    draft = index.draft
    sheet = as_sheet(rows, {*draft.messages.values(), *(index.log(()).texts if rows[0].extra else ())})
    found = imported(sheet, draft.contents, draft.history, prefers_sheet=prefers_sheet, only_adds=only_adds)
    # A message that the index has met keeps its decision, which is later than the sheet's.
    new = {draft.key(text): text for text in sheet.messages if not draft.message_like(draft.key(text))}
    texts = {new_message_id(): text for text in new.values()}
    places = {key: sheet.messages[text] for key, text in texts.items()}
    decided = {key: NOT_COVERED if row is None else found.ids[row] for key, row in places.items()}
    contents = replace(found.contents, decisions=found.contents.decisions | decided)
    index.change(contents, texts, may_share=True, yes=yes)
    index.step = replace(index.step, sheet=found.sheet, rows=found.rows)
    return found


def store_checks(index: Index, queries: Sequence[LabelledQuery]) -> dict[str, int]:
    index.change(replace(index.contents, checks=checks_of(queries, list(index.contents.entries.values()))))
    return {"questions": len(queries)}


def take_log(index: Index, messages: Sequence[str] | None) -> Log:
    """Encodes the log's new messages, and links their graph again, if the log or the model has changed."""
    assert index.stage
    old, draft = index.log(()), index.draft
    log = old if messages is None else old.with_file(messages)
    if not log.texts or (log.read_by == draft.read_by and log is old):
        return log
    if log.read_by != draft.read_by:
        known = draft.encoder.reusable(log.encoded) if log.read_by.startswith(draft.manifest.model) else {}
        log = replace(log, encoded=known, read_by=draft.read_by)
    log = log.encoded_by(draft.encoder)
    distinct = list({text.key: text for text in log.encoded.values()}.values())
    graph = MessageGraph.of(distinct) if len(distinct) >= FEWEST_MESSAGES else draft.graph
    parts = {
        "log": write_part(index.stage, "log", log.serialise()),
        "graph": graph and write_part(index.stage, "graph", graph.serialise()),
    }
    index.draft = draft.changed(graph=graph, manifest=draft.manifest.model_copy(update=parts))
    return log


def save_sheet(folder: Path, out: Path) -> None:
    """Writes the FAQ as a sheet, unless that would replace work which the index does not have."""
    contents, history = read_contents(folder)
    if has_content(out):
        try:
            found = imported(as_sheet(read_rows(out), ()), contents, history)
            is_spare = found.contents == contents and not (found.rows and found.conflicts)
        except LetdglError:
            is_spare = False
        if not is_spare:
            raise LetdglError(
                f"{out} holds rows that are not built into {folder}, so it is left as it is. "
                "Build it first, or give another --out."
            )
    write_sheet(out, contents.entries.values(), history.versions[-1])
