"""`letdgl export`, of a run or of an index."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.faq.store import folder as store
from letdgl.faq.store.folder import INDEX_FORMAT
from letdgl.faq.store.migrations import read_manifest
from letdgl.faq.store.models import model_name
from letdgl.faq.store.state import read_state
from letdgl.runtime.onnx.exported import EXPORT_FORMAT, Export
from letdgl.storage.folders import locked, move_into_place, staging


def export(source: Path, out: Path, precision: str = "auto") -> None:
    if source.resolve() in (out.resolve(), *out.resolve().parents):
        raise LetdglError(f"--out would change {source} itself. Give it another folder.")
    if INDEX_FORMAT.holds(source):
        store.check_writable(out)
        store.opened_whole(source, lambda: _export_index(source, out, precision))
        return
    EXPORT_FORMAT.check_writable(out)
    with locked(out, wait=False), staging(out) as stage:
        _write_export(source, stage / "new", precision)
        if EXPORT_FORMAT.holds(out):
            ours = {*(path.name for path in (stage / "new").iterdir()), *Export(out).index.checksums}
            if others := sorted(path.name for path in out.iterdir() if path.name not in ours):
                raise LetdglError(
                    f"{out} also holds {others[0]}, so it is left as it is. Give another --out."
                )
            out.resolve().replace(stage / "old")
        move_into_place(stage / "new", out)


def _export_index(source: Path, out: Path, precision: str) -> None:
    """The copy has the graph of the messages, but neither the log nor the keeper's test questions."""
    with store.writing(out, wait=False) as stage:
        state = read_state(source, device="auto", precision="auto").whole()
        manifest, held = state.manifest, read_manifest(out) if INDEX_FORMAT.holds(out) else None
        if held and held.exported_from != manifest.identity:
            raise LetdglError(
                f"{out} is an index that is not an unchanged export of {source}, so it is left as it is. "
                "Give another --out, or delete it first."
            )
        if EXPORT_FORMAT.holds(source / manifest.model):
            if (own_precision := Export(source / manifest.model).index.precision) and precision not in (
                "auto",
                own_precision,
            ):
                raise LetdglError(
                    f"{source} holds its model in {own_precision}. Give --precision to `faq build`."
                )
            shutil.copytree(source / manifest.model, stage / "new")
        else:
            _write_export(source / manifest.model, stage / "new", precision)
        name = model_name(stage / "new")
        if held and held.model == name:
            shutil.rmtree(stage / "new")  # it is in use there, and must not be swapped under a reader
        else:
            (stage / "new").replace(stage / name)
        if manifest.graph:
            shutil.copyfile(source / manifest.graph, stage / manifest.graph)
        contents = replace(state.contents, checks=())
        own = {"identity": uuid.uuid4().hex, "exported_from": manifest.identity, "model": name, "log": None}
        store.commit(stage, state.with_contents(contents).staged(stage).manifest.model_copy(update=own))


def _write_export(run: Path, folder: Path, precision: str) -> None:
    from letdgl.runtime.onnx.exporting import write_export  # which needs torch, as an index's copy does not

    write_export(run, folder, precision)
