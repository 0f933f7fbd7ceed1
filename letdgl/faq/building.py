"""From an FAQ sheet to an index, reading only the wordings that the index does not hold yet."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from letdgl.config import Settings
from letdgl.errors import LetdglError
from letdgl.faq.encoding import TextEncoder
from letdgl.faq.findings import findings
from letdgl.faq.index import FaqIndex, centre_of, only_wordings, stocked
from letdgl.faq.scoring.calibration import calibrate
from letdgl.faq.scoring.leave_one_out import leave_one_out
from letdgl.faq.store import folder as store
from letdgl.faq.store.folder import INDEX_FORMAT, Contents, Manifest
from letdgl.faq.store.models import IndexModel, choose_model
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.runtime.saved import Words, open_saved
from letdgl.runtime.threads import one_blas_thread
from letdgl.storage.folders import locked, staging
from letdgl.tables.corrections import read_corrections
from letdgl.tables.faq import read_faq
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, as_source
from letdgl.text.tokenizer import has_visible_character

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Build:
    faq: Source
    out: Path
    settings: Sequence[Settings] = ()
    options: ReadOptions = DEFAULT_OPTIONS
    run: Path | None = None
    words: Words = None
    learn: bool = True
    precision_target: float = 0.9
    device: str = "auto"
    precision: str = "auto"


class Built(NamedTuple):
    manifest: Manifest
    contents: Contents
    encoder: TextEncoder
    report: dict[str, Any]
    """What `faq build --json` prints."""


def build_index(job: Build) -> Built:
    if not 0 < job.precision_target <= 1:
        raise LetdglError(
            f"The precision target is above 0 and at most 1, such as 0.9, not {job.precision_target}."
        )
    INDEX_FORMAT.check_writable(job.out)
    # Faults in the user's files are told before the seconds that a model takes.
    entries = read_faq(job.faq, job.options, has_token=has_visible_character)
    corrections = None if job.words is None else read_corrections(as_source(job.words))
    with locked(job.out, wait=False), staging(job.out) as stage:
        held, before = _earlier(job.out)
        if corrections is None:
            corrections = before.corrections if before else []
            if corrections:
                log.info("Keeping the index's %d corrections. --words replaces them.", len(corrections))
        chosen = choose_model(stage, job.settings, job.run, held)
        model = chosen.saved.scorer(job.device, job.precision)
        assert isinstance(model, BiEncoder)
        encoder = TextEncoder(model.with_corrections(model.recipe.corrections(corrections)))
        old_texts = before.encoded if before and chosen is held else None
        encoded = stocked(old_texts, entries, encoder)
        n_read = len(encoded) - len(old_texts or ())
        encoded = only_wordings(encoded, entries, encoder)
        contents = Contents(entries, corrections, centre_of(encoded, encoder), encoded)
        sheet = FaqIndex(entries, encoded, contents.centre, encoder, learns=job.learn)
        with one_blas_thread():
            trials = leave_one_out(sheet)
        calibration = calibrate(
            trials,
            wordings_an_entry=len(sheet.wordings) / len(entries),
            learns=job.learn,
            precision_target=job.precision_target,
        )
        manifest = store.write_parts(stage, contents, calibration, model=chosen.name)
        store.commit(stage, job.out, manifest)
    if n_cut := int(encoded.graphs.truncated.sum()):
        log.warning("%d wordings were truncated to %d tokens.", n_cut, model.recipe.max_tokens)
    report = {"index": str(job.out), "entries": len(entries), "wordings": len(sheet.wordings), "read": n_read}
    report |= calibration.model_dump(exclude={"weights", "learns"}) | {
        "tried": len(set(trials.rows.tolist()))
    }
    return Built(manifest, contents, encoder, report | findings(sheet, trials, calibration))


def _earlier(folder: Path) -> tuple[IndexModel | None, Contents | None]:
    if not INDEX_FORMAT.holds(folder):
        return None, None
    manifest = INDEX_FORMAT.read_index(folder, Manifest)
    return IndexModel(manifest.model, open_saved(folder / manifest.model)), store.read_contents(
        folder, manifest
    )
