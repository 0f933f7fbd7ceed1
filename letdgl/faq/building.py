"""From an FAQ sheet and a log to an index, reading only the texts that the index does not hold yet."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from letdgl.config import Settings
from letdgl.errors import LetdglError
from letdgl.faq.checks import checks_of, compared, outcomes
from letdgl.faq.encoding import TextEncoder
from letdgl.faq.findings import findings
from letdgl.faq.index import FaqIndex
from letdgl.faq.learning.log import Log, read_messages, stored_log
from letdgl.faq.scoring.message_graph import FEWEST_MESSAGES, MessageGraph
from letdgl.faq.scoring.verdict import DEFAULT_PRECISION_TARGET, threshold_for
from letdgl.faq.store import folder as store
from letdgl.faq.store.contents import Contents
from letdgl.faq.store.folder import INDEX_FORMAT, Manifest
from letdgl.faq.store.merging import merged
from letdgl.faq.store.models import choose_model, load_model
from letdgl.faq.store.sheet import read_sheet
from letdgl.faq.store.state import State, read_state
from letdgl.runtime.saved import Words, open_saved
from letdgl.runtime.threads import one_blas_thread
from letdgl.tables.corrections import read_corrections
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, as_source
from letdgl.tables.queries import read_queries

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Build:
    faq: Source
    out: Path
    settings: Sequence[Settings] = ()
    options: ReadOptions = DEFAULT_OPTIONS
    run: Path | None = None
    words: Words = None
    log: "Source | None" = None
    log_column: str | None = None
    check: "Source | None" = None
    precision_target: float | None = None
    prefer_sheet: bool = False
    device: str = "auto"
    precision: str = "auto"


class Built(NamedTuple):
    state: State
    faq_index: FaqIndex
    report: dict[str, Any]
    """What `faq build --json` prints."""


def build_index(job: Build) -> Built:
    if job.precision_target is not None and not 0 < job.precision_target <= 1:
        raise LetdglError(
            f"The precision target is above 0 and at most 1, such as 0.9, not {job.precision_target}."
        )
    store.check_writable(job.out)
    # Faults in the user's files are told before the seconds that a model takes.
    sheet = read_sheet(job.faq, job.options)
    corrections = None if job.words is None else tuple(read_corrections(as_source(job.words)))
    options = ReadOptions(encoding=job.options.encoding)
    queries = None if job.check is None else read_queries(job.check, options)
    messages = None if job.log is None else read_messages(job.log, replace(options, columns=job.log_column))
    Log().with_messages(messages or ())
    with store.writing(job.out, wait=False) as stage:
        held = read_state(job.out, device="auto", precision="auto") if INDEX_FORMAT.holds(job.out) else None
        contents, edits, conflicts = merged(
            sheet, held.contents if held else None, prefers_sheet=job.prefer_sheet
        )
        if corrections is not None:
            contents = replace(contents, corrections=corrections)
        elif contents.corrections:
            logger.info(
                "Keeping the index's %d corrections. --words replaces them.", len(contents.corrections)
            )
        elif job.run:
            contents = replace(contents, corrections=tuple(open_saved(job.run).index.corrections))
        if queries is not None:
            contents = replace(contents, checks=checks_of(queries, contents))
        old_log = stored_log(job.out, held.manifest.log if held else None)
        log = old_log if messages is None else old_log.with_file(messages)

        state = _with_model(job, stage, held, contents)
        n_read = len(set(contents.texts()) - state.encoded.keys())
        state = _with_log(stage, state.whole(), log, is_new=log is not old_log)
        index, manifest = FaqIndex(state), state.manifest
        with one_blas_thread():
            found = findings(index, manifest.threshold, manifest.precision_target)
            now, before = outcomes(index, contents.checks, manifest.threshold), []
            if held and contents.checks:
                before = outcomes(FaqIndex(held.whole()), contents.checks, held.manifest.threshold)
        state = state.staged(stage)
        store.commit(stage, state.manifest)
    report = {
        "index": str(job.out),
        "entries": len(contents.entries),
        "wordings": sum(len(entry.wordings) for entry in contents.entries),
        "read": n_read,
        "lexicon": manifest.lexicon or "the model's own",
        "messages": int(log.counts.sum()),
        "has_graph": state.graph is not None,
        "decisions": len(contents.decisions()),
        "edits": edits,
        "conflicts": [each._asdict() for each in conflicts],
        "unanswered": [
            each.wordings[0] for at, each in enumerate(contents.entries) if not index.can_answer(at)
        ],
        "threshold": manifest.threshold,
        "precision_target": manifest.precision_target,
    }
    return Built(state, index, report | found | {"checks": compared(now, before)})


def _with_model(job: Build, stage: Path, held: State | None, contents: Contents) -> State:
    """What the index holds is kept as far as the model is the same."""
    earlier = held.manifest if held else None
    chosen = choose_model(stage, earlier, job.settings, job.run, device=job.device, precision=job.precision)
    own: dict[str, Any] = {
        "model": chosen.folder.name,
        "model_source": chosen.source,
        "lexicon": chosen.lexicon,
        "exported_from": None,
    }
    if job.precision_target is not None or not held:
        target = job.precision_target or DEFAULT_PRECISION_TARGET
        own |= {"precision_target": target, "threshold": threshold_for(target)}
    # The entries and the texts get their names when they are written.
    manifest = earlier or Manifest.model_construct(identity=uuid.uuid4().hex)
    manifest = manifest.model_copy(update=own)
    is_same = held is not None and held.manifest.model == manifest.model
    if held and is_same and (job.device, job.precision) == ("auto", "auto"):
        return replace(held.with_contents(contents), manifest=manifest)
    model = load_model(chosen.folder, job.device, job.precision)
    encoder = TextEncoder.corrected(model, contents.corrections)
    if held and is_same:
        return State(manifest, contents, encoder, encoder.still_read_so(held.encoded), held.graph)
    if held and held.graph and not held.manifest.log:
        raise LetdglError(
            "This export has the graph of a log without its messages, so its model cannot change. "
            "Build the index that it was exported from."
        )
    return State(manifest, contents, encoder, {}, None)


def _with_log(stage: Path, state: State, log: Log, *, is_new: bool) -> State:
    """The log is read again, and its graph linked again, only as far as something has changed."""
    model, encoder, read_by = state.manifest.model, state.encoder, state.read_by
    if not log.texts or (log.read_by == read_by and not is_new):
        return state
    if log.read_by != read_by:
        known = encoder.still_read_so(log.encoded) if log.read_by.startswith(model) else {}
        log = replace(log, encoded=known, read_by=read_by)
    log = log.encoded_by(encoder)
    distinct = list({text.key: text for text in log.encoded.values()}.values())
    graph = MessageGraph.of(distinct) if len(distinct) >= FEWEST_MESSAGES else state.graph
    parts = {
        "log": store.write_part(stage, "log", log.serialise()),
        "graph": graph and store.write_part(stage, "graph", graph.serialise()),
    }
    return replace(state, graph=graph, manifest=state.manifest.model_copy(update=parts))
