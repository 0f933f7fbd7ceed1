"""`letdgl export`, of a run or of the model inside an index."""

import shutil
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.faq.store import folder as store
from letdgl.faq.store.folder import INDEX_FORMAT, Manifest
from letdgl.faq.store.models import model_name
from letdgl.runtime.onnx.exported import EXPORT_FORMAT
from letdgl.runtime.onnx.exporting import write_export
from letdgl.storage.folders import locked, move_into_place, staging


def export(source: Path, out: Path) -> None:
    if source.resolve() in (out.resolve(), *out.resolve().parents):
        raise LetdglError(f"--out would change {source} itself. Give it another folder.")
    is_index = INDEX_FORMAT.holds(source)
    (INDEX_FORMAT if is_index else EXPORT_FORMAT).check_writable(out)
    with locked(out, wait=False), staging(out) as stage:
        if is_index:
            with locked(source, wait=True):
                manifest = _staged_index(source, stage, out)
            store.commit(stage, out, manifest)
        else:
            write_export(source, stage / "new")
            if EXPORT_FORMAT.holds(out):
                ours = {path.name for path in (stage / "new").iterdir()}
                if others := sorted(path.name for path in out.iterdir() if path.name not in ours):
                    raise LetdglError(
                        f"{out} also holds {others[0]}, so it is left as it is. Give another --out."
                    )
                out.resolve().replace(stage / "old")
            move_into_place(stage / "new", out)


def _staged_index(source: Path, stage: Path, out: Path) -> Manifest:
    manifest = INDEX_FORMAT.read_index(source, Manifest)
    store.read_contents(source, manifest)  # so that damage is not copied
    for part in (manifest.entries, *manifest.texts):
        shutil.copyfile(source / part, stage / part)
    write_export(source / manifest.model, stage / "new")
    name = model_name(stage / "new")
    if INDEX_FORMAT.holds(out) and INDEX_FORMAT.read_index(out, Manifest).model == name:
        shutil.rmtree(stage / "new")  # it is in use there, and must not be swapped under a encoder
    else:
        (stage / "new").replace(stage / name)
    return manifest.model_copy(update={"model": name})
