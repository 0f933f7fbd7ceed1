"""Writing a model as a folder that scores without torch."""

import hashlib
import logging
from pathlib import Path

import numpy as np

from letdgl import plugins
from letdgl.errors import LetdglError
from letdgl.models.base import PairModel, Traceable
from letdgl.models.registry import shipped_config
from letdgl.runtime.onnx.encoder import converted_encoder
from letdgl.runtime.onnx.exported import (
    EMBEDDING_SCALES,
    EMBEDDINGS,
    ENCODERS,
    EXPORT_FORMAT,
    Export,
    ExportIndex,
    QuantisedEmbeddings,
    export_precision,
)
from letdgl.runtime.onnx.kept import kept_model, source_digest
from letdgl.runtime.onnx.tracing import traced
from letdgl.runtime.requirements import REQUIREMENTS, requirement_files
from letdgl.runtime.run import Run
from letdgl.runtime.sharing import rows_without_paths, without_paths
from letdgl.storage.files import compact_json, file_checksum, replacing, write_bytes, write_text
from letdgl.storage.folders import locked, move_into_place, staging

log = logging.getLogger(__name__)


def export_run(source: Path, out: Path, precision: str = "auto") -> None:
    """Exports a run into `out`, which may hold an earlier export and nothing else."""
    EXPORT_FORMAT.check_writable(out)
    with locked(out, wait=False), staging(out) as stage:
        write_export(source, stage / "new", precision)
        if EXPORT_FORMAT.holds(out):
            ours = {*(path.name for path in (stage / "new").iterdir()), *Export(out).index.checksums}
            if others := sorted(path.name for path in out.iterdir() if path.name not in ours):
                raise LetdglError(f"{out} also holds {others[0]}, so it is left alone. Give another --out.")
            out.resolve().replace(stage / "old")
        move_into_place(stage / "new", out)
    log.info("To score without torch and DGL, install what %s lists.", out / REQUIREMENTS)


def write_export(source: Path, folder: Path, precision: str = "auto") -> None:
    """Export the run in `source`. `folder` is new, and the caller puts it in its place."""
    precision = export_precision(precision)
    if EXPORT_FORMAT.holds(source):
        raise LetdglError("That model is exported already. Copy its folder instead.")
    run = Run(source)
    if run.index.model.exported_class is None:
        raise LetdglError(f"The model {run.index.model.kind} cannot be exported.")
    model = run.load_model()
    model.config = without_paths(model.config)  # which a run of an earlier format has
    write_model(model, folder, precision, threshold=run.index.threshold)


def write_model(model: PairModel, folder: Path, precision: str, *, threshold: float) -> None:
    """`precision` is fp32 or int8."""
    files = {f"{name}.onnx": _converted_head(model, name, head) for name, head in model.heads().items()}
    encoder, precision = converted_encoder(model, precision)
    files[ENCODERS[precision]] = encoder
    for name, content in files.items():
        write_bytes(folder / name, content)
    for name, listed in requirement_files(model.recipe).items():
        write_text(folder / name, listed)
    arrays = {EMBEDDINGS: model.exported_embeddings()}
    if precision == "int8" and not model.needs_exact_embeddings():
        quantised = QuantisedEmbeddings.of(arrays[EMBEDDINGS])
        arrays = {EMBEDDINGS: quantised.rows, EMBEDDING_SCALES: quantised.scales}
    for name, array in arrays.items():
        with replacing(folder / name) as partial, partial.open("wb") as file:
            np.save(file, array)
    model.recipe.save(folder)
    index = ExportIndex(
        model=shipped_config(model.config),
        recipe_digest=model.recipe.digest,
        threshold=threshold,
        checksums={name: file_checksum(folder / name) for name in (*files, *arrays)},
        precision=precision,
        corrections=rows_without_paths(model.corrections.rows),
    )
    EXPORT_FORMAT.write_index(folder, index)


def _converted_head(model: PairModel, name: str, head: Traceable) -> bytes:
    def trace() -> bytes:
        log.info("Converting the graph layers (%s), which is done once.", name)
        return traced(model, head, n_open_axes=1)

    settings = model.config.model_dump(exclude={"encoder"})
    code = plugins.code_digests(model=[model.config.kind])
    made_of = [source_digest(), code, settings, model.encoder.saved_config()]
    identity = hashlib.sha256(compact_json(made_of))
    for key, weight in model.state_dict().items():
        if not key.startswith("encoder."):
            identity.update(weight.contiguous().numpy().data)
    return kept_model(f"{identity.hexdigest()[:32]}.{name}", trace)
