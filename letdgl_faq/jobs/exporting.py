"""A copy of an index for a server. It has what was learnt, but no message, history or test question."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.matching.embedder import SavedEmbedder
from letdgl_faq.index.parts import read_snapshot, staged
from letdgl_faq.store import folder as store
from letdgl_faq.store.contents import Contents, changes_between
from letdgl_faq.store.history import History, Step
from letdgl_faq.store.migrations import read_manifest
from letdgl_faq.store.models import model_name


def export_index(source: Path, out: Path, precision: str) -> None:
    store.check_writable(out)
    store.read_consistently(source, lambda: _export(source, out, precision))


def _export(source: Path, out: Path, precision: str) -> None:
    with store.writing(out, wait=False) as stage:
        snapshot = read_snapshot(source)
        manifest, held = snapshot.manifest, read_manifest(out) if store.INDEX_FORMAT.holds(out) else None
        if held and held.exported_from != manifest.identity:
            raise LetdglError(
                f"{out} is an index that is not an unchanged export of {source}, so it is left as it is. "
                "Give another --out, or delete it first."
            )
        model = SavedEmbedder(source / manifest.model)
        if model.is_export and not model.suits("cpu", precision):
            raise LetdglError(
                f"{source} holds its model in another precision. Give --precision to `faq build`."
            )
        name = model_name(model.export(stage / "new", precision))
        if held and held.model == name:
            shutil.rmtree(stage / "new")  # it is in use there, and must not be swapped under a reader
        else:
            (stage / "new").replace(stage / name)
        if manifest.graph:
            shutil.copyfile(source / manifest.graph, stage / manifest.graph)
        contents = replace(snapshot.contents, checks=(), decisions=snapshot.decisions)
        copy = snapshot.without_texts()
        traces = {key: copy.traces[key] for key in contents.decisions}
        history = History().with_step(Step("export", changes_between(Contents(), contents)))
        copy = staged(stage, replace(copy, contents=contents, history=history, traces=traces), None)
        identity = held.identity if held else uuid.uuid4().hex
        own = {"identity": identity, "exported_from": manifest.identity, "model": name}
        store.commit(stage, copy.manifest.model_copy(update=own))
