"""From an FAQ sheet and a log to an index, reading only the texts that the index does not hold yet."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError
from letdgl.matching.embedder import SavedEmbedder
from letdgl.resources import one_blas_thread
from letdgl.tables.corrections import read_corrections
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl_faq.encoding.texts import TextEncoder
from letdgl_faq.evaluation.findings import findings
from letdgl_faq.faults import NeedsConsent
from letdgl_faq.index.descriptions import described
from letdgl_faq.index.open_index import Index, checks_between
from letdgl_faq.index.parts import read_snapshot
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.jobs.transferring import read_rows, store_checks, take_log, take_sheet
from letdgl_faq.scoring.similarity import EVERYDAY_TEXTS
from letdgl_faq.sheets.logs import read_messages
from letdgl_faq.sheets.queries import read_queries
from letdgl_faq.store import folder as store
from letdgl_faq.store.contents import Contents, changes_between
from letdgl_faq.store.fared import note_fared
from letdgl_faq.store.folder import INDEX_FORMAT, IndexManifest
from letdgl_faq.store.history import History, Step
from letdgl_faq.store.log import Log
from letdgl_faq.store.models import ModelRequest, choose_model, load_model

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
    log_staff: Sequence[str] = ()
    check: "Source | None" = None
    precision_target: float | None = None
    prefer_sheet: bool = False
    yes: bool = False


def build_index(job: Build) -> tuple[Index, dict[str, Any]]:
    """Builds or updates the index, and gives it with what `faq build --json` prints."""
    if job.precision_target is not None and not 0 < job.precision_target <= 1:
        raise LetdglError(f"The precision target must be a share such as 0.9, not {job.precision_target}.")
    store.check_writable(job.out)
    # Faults in the user's files are told before the seconds that a model takes.
    rows = read_rows(job.faq, job.options)
    corrections = None if job.words is None else read_corrections(job.words)
    options = ReadOptions(encoding=job.options.encoding)
    queries = None if job.check is None else read_queries(job.check, options)
    of_log = replace(options, columns=job.log_column)
    messages = None if job.log is None else read_messages(job.log, of_log, staff=job.log_staff)
    Log().with_messages(messages or ())
    with store.writing(job.out, wait=False) as stage:
        index = _opened(job, stage, yes=job.yes)
        index.step = Step(f"build {job.faq.name}" if isinstance(job.faq, Path) else "build")
        before, contents = index.saved, index.contents
        if corrections is None and (n_kept := len(contents.corrections)):
            logger.info("Keeping the index's %d corrections. --words replaces them.", n_kept)
        elif corrections is not None or job.run:
            words = SavedEmbedder(job.run).corrections if job.run and corrections is None else corrections
            index.draft.encoder.model.with_corrections(words or ())  # names the lines that contradict
            contents = contents.with_corrections(words or ())
        index.change(contents if job.precision_target is None else contents.with_target(job.precision_target))
        taken = take_sheet(index, rows, prefers_sheet=job.prefer_sheet, yes=job.yes)
        if queries is not None:
            store_checks(index, queries)
        n_read = len(set(index.draft.encoded).difference(index.draft.known, EVERYDAY_TEXTS))
        log, contents = take_log(index, messages), index.contents
        with one_blas_thread():
            found = findings(search := index.draft.search, contents.threshold, contents.precision_target)
        checks_now = checks_between(before, index.draft)
        index.commit(lambda folder, _, after: note_fared(folder, after.history.versions[-1], checks_now))
    after, changes = index.saved, changes_between(before.contents, contents) if before.history.parts else []
    report = {
        "index": str(job.out),
        "entries": len(contents.entries),
        "wordings": sum(len(entry.wordings) for entry in search.entries),
        "read": n_read,
        "lexicon": after.manifest.lexicon or "the model's own",
        "messages": int(log.counts.sum()),
        "has_graph": after.graph is not None,
        "decisions": len(after.decisions),
        "step": len(after.history) if after.history is not before.history else None,
        "changes": described(after, changes),
        "edits": taken.edits,
        "conflicts": taken.conflicts,
        "unanswered": [
            each.wordings[0] for at, each in enumerate(search.entries) if not search.can_answer(at)
        ],
        "threshold": contents.threshold,
        "precision_target": contents.precision_target,
    }
    return index, report | found | {"checks": checks_now}


def start_index(out: Path, request: ModelRequest) -> None:
    """Makes an index with no entries, for a keeper who starts on the page."""
    store.check_writable(out)
    with store.writing(out, wait=True) as stage:
        if not INDEX_FORMAT.holds(out):
            _opened(request, stage).commit()


def _opened(request: ModelRequest, stage: Path, *, yes: bool = False) -> Index:
    """Gives the folder's index or a new one, whose draft has the model that is asked for."""
    folder = stage.parent
    held = read_snapshot(folder) if INDEX_FORMAT.holds(folder) else None
    chosen = choose_model(stage, held.manifest if held else None, request)
    # The entries and the texts get their names when they are written.
    blank = IndexManifest.model_construct(identity=uuid.uuid4().hex, entries="", texts=[])
    own = {"model": chosen.saved.folder.name, "model_source": chosen.source, "lexicon": chosen.lexicon}
    manifest = (held.manifest if held else blank).model_copy(update=own)
    is_same = held and held.manifest.model == manifest.model
    if held and is_same and (request.device, request.precision) == ("auto", "auto"):
        draft = held.changed(manifest=manifest)
    else:
        model = load_model(chosen.saved.folder, request.device, request.precision)
        encoder = TextEncoder(model, list(held.contents.corrections.values()) if held else ())
        earlier = held or Snapshot(manifest, Contents(), History(), encoder)
        draft = replace(earlier, manifest=manifest, encoder=encoder)
    if held and not is_same:
        if (held.traces or (held.graph and not manifest.log)) and not yes:
            message = "Another model cannot use what this index has learnt from messages that are deleted."
            raise NeedsConsent("other_model", message)
        manifest = manifest.model_copy(update={"graph": None})
        draft = replace(draft, manifest=manifest, known={}, traces={}, graph=None)
    index = Index(folder, held or draft)
    index.stage, index.draft = stage, draft
    return index
