"""From an FAQ sheet and a log to an index, reading only the texts that the index does not hold yet."""

import logging
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError
from letdgl.matching.embedder import SavedEmbedder
from letdgl.resources import one_blas_thread
from letdgl.tables.corrections import read_corrections
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl_faq.encoding import TextEncoder
from letdgl_faq.evaluation.checks import checks_of, compared, outcomes
from letdgl_faq.evaluation.findings import findings
from letdgl_faq.index import Index
from letdgl_faq.scoring.message_graph import FEWEST_MESSAGES, MessageGraph
from letdgl_faq.sheets.logs import read_messages
from letdgl_faq.sheets.queries import read_queries
from letdgl_faq.snapshot import Snapshot, read_snapshot
from letdgl_faq.store import folder as store
from letdgl_faq.store.contents import Contents
from letdgl_faq.store.folder import DEFAULT_PRECISION_TARGET, INDEX_FORMAT, IndexManifest, threshold_for
from letdgl_faq.store.log import Log, stored_log
from letdgl_faq.store.merging import merged
from letdgl_faq.store.models import ModelRequest, choose_model, load_model
from letdgl_faq.store.sheet import read_sheet

logger = logging.getLogger("letdgl.faq")


@dataclass(frozen=True, kw_only=True)
class Build(ModelRequest):
    """The arguments of `faq build`."""

    faq: Source
    out: Path
    options: ReadOptions = DEFAULT_OPTIONS
    words: "Source | None" = None
    log: "Source | None" = None
    log_column: str | None = None
    check: "Source | None" = None
    precision_target: float | None = None
    prefer_sheet: bool = False


def build_index(job: Build) -> tuple[Index, dict[str, Any]]:
    """Builds or updates the index, and gives it with what `faq build --json` prints."""
    if job.precision_target is not None and not 0 < job.precision_target <= 1:
        raise LetdglError(
            f"The precision target is above 0 and at most 1, such as 0.9, not {job.precision_target}."
        )
    store.check_writable(job.out)
    # Faults in the user's files are told before the seconds that a model takes.
    sheet = read_sheet(job.faq, job.options)
    corrections = None if job.words is None else tuple(read_corrections(job.words))
    options = ReadOptions(encoding=job.options.encoding)
    queries = None if job.check is None else read_queries(job.check, options)
    messages = None if job.log is None else read_messages(job.log, replace(options, columns=job.log_column))
    Log().with_messages(messages or ())
    with store.writing(job.out, wait=False) as stage:
        held = read_snapshot(job.out) if INDEX_FORMAT.holds(job.out) else None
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
            contents = replace(contents, corrections=SavedEmbedder(job.run).corrections)
        if queries is not None:
            contents = replace(contents, checks=checks_of(queries, contents))
        old_log = stored_log(job.out, held.manifest.log if held else None)
        log = old_log if messages is None else old_log.with_file(messages)

        snapshot = _with_model(job, stage, held, contents)
        n_read = len(set(contents.texts()) - snapshot.encoded.keys())
        snapshot = _with_log(stage, snapshot.fully_encoded(), log, is_new=log is not old_log)
        index, manifest = snapshot.search_index(), snapshot.manifest
        with one_blas_thread():
            found = findings(index, manifest.threshold, manifest.precision_target)
            now, before = outcomes(index, contents.checks, manifest.threshold), []
            if held and contents.checks:
                before = outcomes(held.search_index(), contents.checks, held.manifest.threshold)
        snapshot = snapshot.staged(stage)
        store.commit(stage, snapshot.manifest)
    report = {
        "index": str(job.out),
        "entries": len(contents.entries),
        "wordings": sum(len(entry.wordings) for entry in contents.entries),
        "read": n_read,
        "lexicon": manifest.lexicon or "the model's own",
        "messages": int(log.counts.sum()),
        "has_graph": snapshot.graph is not None,
        "decisions": len(contents.decisions()),
        "edits": edits,
        "conflicts": [each._asdict() for each in conflicts],
        "unanswered": [
            each.wordings[0] for at, each in enumerate(contents.entries) if not index.can_answer(at)
        ],
        "threshold": manifest.threshold,
        "precision_target": manifest.precision_target,
    }
    return Index(job.out, snapshot, search=index), report | found | {"checks": compared(now, before)}


def _with_model(job: Build, stage: Path, held: Snapshot | None, contents: Contents) -> Snapshot:
    """Chooses the model. If it is the one that the index had, the encodings and the graph are kept."""
    earlier = held.manifest if held else None
    chosen = choose_model(stage, earlier, job)
    own: dict[str, Any] = {
        "model": chosen.saved.folder.name,
        "model_source": chosen.source,
        "lexicon": chosen.lexicon,
        "exported_from": None,
    }
    if job.precision_target is not None or not held:
        target = job.precision_target or DEFAULT_PRECISION_TARGET
        own |= {"precision_target": target, "threshold": threshold_for(target)}
    # The entries and the texts get their names when they are written.
    manifest = earlier or IndexManifest.model_construct(identity=uuid.uuid4().hex)
    manifest = manifest.model_copy(update=own)
    is_same = held is not None and held.manifest.model == manifest.model
    if held and is_same and (job.device, job.precision) == ("auto", "auto"):
        return replace(held.with_contents(contents), manifest=manifest)
    model = load_model(chosen.saved.folder, job.device, job.precision)
    encoder = TextEncoder(model, contents.corrections)
    if held and is_same:
        return Snapshot(manifest, contents, encoder, encoder.reusable(held.encoded), held.graph)
    if held and held.graph and not held.manifest.log:
        raise LetdglError(
            "This export has the graph of a log without its messages, so its model cannot change. "
            "Build the index that it was exported from."
        )
    return Snapshot(manifest, contents, encoder, {}, None)


def _with_log(stage: Path, snapshot: Snapshot, log: Log, *, is_new: bool) -> Snapshot:
    """Encodes the log's new messages, and links their graph again, if the log or the model has changed."""
    model, encoder, read_by = snapshot.manifest.model, snapshot.encoder, snapshot.read_by
    if not log.texts or (log.read_by == read_by and not is_new):
        return snapshot
    if log.read_by != read_by:
        known = encoder.reusable(log.encoded) if log.read_by.startswith(model) else {}
        log = replace(log, encoded=known, read_by=read_by)
    log = log.encoded_by(encoder)
    distinct = list({text.key: text for text in log.encoded.values()}.values())
    graph = MessageGraph.of(distinct) if len(distinct) >= FEWEST_MESSAGES else snapshot.graph
    parts = {
        "log": store.write_part(stage, "log", log.serialise()),
        "graph": graph and store.write_part(stage, "graph", graph.serialise()),
    }
    return replace(snapshot, graph=graph, manifest=snapshot.manifest.model_copy(update=parts))
