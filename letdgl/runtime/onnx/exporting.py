"""Writing a run as a folder that scores without torch."""

import logging
from pathlib import Path

import numpy as np

from letdgl.errors import LetdglError
from letdgl.runtime.onnx.encoder import converted_encoder
from letdgl.runtime.onnx.exported import EMBEDDINGS, ENCODERS, EXPORT_FORMAT, HEAD, ExportIndex, file_checksum
from letdgl.runtime.onnx.tracing import embeddings_of, traced
from letdgl.runtime.run import Run
from letdgl.storage.files import replacing, write_bytes

log = logging.getLogger(__name__)


def write_export(source: Path, folder: Path) -> None:
    """`folder` is new, and the caller puts it in its place."""
    if EXPORT_FORMAT.holds(source):
        raise LetdglError("That model is exported already. Copy its folder instead.")
    run = Run(source)
    if run.index.model.exported_class is None:
        raise LetdglError(
            f"{source} is a {run.index.model.kind} model, and only an aligned one can be exported. "
            f"`letdgl train --teacher {source}` distils it into one."
        )
    model = run.load_model()
    for precision, name in ENCODERS.items():
        write_bytes(folder / name, converted_encoder(model, precision))
    log.info("Converting the graph layers.")
    write_bytes(folder / HEAD, traced(model, model.head(), n_open_axes=1))
    with replacing(folder / EMBEDDINGS) as partial, partial.open("wb") as file:
        np.save(file, embeddings_of(model))
    run.recipe.save(folder)
    index = ExportIndex(
        model=run.index.model,
        recipe_digest=run.recipe.digest,
        threshold=run.index.threshold,
        checksums={name: file_checksum(folder / name) for name in (*ENCODERS.values(), HEAD, EMBEDDINGS)},
    )
    EXPORT_FORMAT.write_index(folder, index)
