"""Reading a snapshot from an index's folder, and writing the parts of one that have changed."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from letdgl.errors import LetdglError
from letdgl.matching.embedder import Embedder
from letdgl.tables.corrections import CorrectionRow
from letdgl_faq.encoding import texts as encoding
from letdgl_faq.encoding import traces
from letdgl_faq.encoding.texts import EncodedText, TextEncoder
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.scoring.message_graph import MessageGraph
from letdgl_faq.store import migrations
from letdgl_faq.store.contents import Contents
from letdgl_faq.store.folder import (
    INDEX_FORMAT,
    IndexManifest,
    part_name,
    read_consistently,
    read_part,
    write_part,
)
from letdgl_faq.store.history import History, as_json
from letdgl_faq.store.models import load_model

log = logging.getLogger("letdgl.faq")
_MOST_PARTS_OF_TEXTS = 20


def read_snapshot(
    folder: Path, device: str = "auto", precision: str = "auto", earlier: Snapshot | None = None
) -> Snapshot:
    """Reads an index. What has not changed since an `earlier` snapshot is taken from that."""

    # The model takes seconds to load, so an attempt that an edit has overtaken leaves it to the next.
    models = {earlier.manifest.model: earlier.encoder.model} if earlier else {}

    def opened() -> Snapshot:
        manifest = migrations.read_manifest(folder)
        if earlier and earlier.manifest == manifest:
            return earlier
        if manifest.model not in models:
            models[manifest.model] = load_model(folder / manifest.model, device, precision)
        model = models[manifest.model]
        found = (_of_format_1 if manifest.format_version == 1 else _read)(folder, manifest, model)
        if earlier and earlier.manifest.graph == manifest.graph:
            return replace(found, graph=earlier.graph)
        if manifest.graph:
            return replace(found, graph=MessageGraph.parse(read_part(folder, manifest.graph)))
        return found

    return read_consistently(folder, opened)


def read_contents(folder: Path) -> tuple[Contents, History]:
    """Needs no other part of the index, so the entries can be saved from one that is damaged."""

    def opened() -> tuple[Contents, History]:
        manifest = migrations.read_manifest(folder)
        if manifest.format_version > 1:
            return _contents(folder, manifest)[:2]
        return (found := read_snapshot(folder)).contents, found.history

    return read_consistently(folder, opened)


def staged(stage: Path, new: Snapshot, old: Snapshot | None) -> Snapshot:
    """Writes into `stage` the parts in which `new` differs from `old`, which is what the folder holds."""
    old = old if old and old.manifest.format_version == INDEX_FORMAT.version else None
    held = old.manifest.parts() if old else []

    def part(kind: str, content: bytes) -> str:
        return name if (name := part_name(kind, content)) in held else write_part(stage, kind, content)

    # An edit adds a small part of texts, so that it takes little time however large the FAQ is.
    wordings, texts = {text: new.encoded[text] for text in new.wordings}, []
    if old and old.read_by == new.read_by and 0 < len(new.manifest.texts) < _MOST_PARTS_OF_TEXTS:
        stored = set(old.wordings)
        is_whole = stored <= old.known.keys() and old.manifest.reader == encoding.READER
        if is_whole:
            wordings = {text: each for text, each in wordings.items() if text not in stored}
            texts = old.manifest.texts
    decided = {text: new.encoded[text] for text in new.messages.values() if text in new.encoded}
    ids = np.frombuffer(as_json(new.messages), np.uint8)
    parts = {
        "format_version": INDEX_FORMAT.version,
        "reader": encoding.READER,
        "entries": part("entries", as_json(new.contents)),
        "history": [part("history", each) for each in new.history.parts],
        "texts": [*texts, write_part(stage, "texts", encoding.serialise(wordings))] if wordings else texts,
        "messages": part("messages", encoding.serialise(decided, ids=ids)) if new.messages else None,
        "traces": part("traces", traces.serialise(new.traces)) if new.traces else None,
    }
    return new.changed(manifest=new.manifest.model_copy(update=parts))


def _contents(folder: Path, manifest: IndexManifest) -> tuple[Contents, History, dict[str, str]]:
    history = History(tuple(read_part(folder, name) for name in manifest.history))
    stored = json.loads(read_part(folder, manifest.entries))
    if manifest.format_version == 2:
        return migrations.from_format_2(stored, folder)
    return TypeAdapter(Contents).validate_python(stored), history, {}


def _read(folder: Path, manifest: IndexManifest, model: Embedder) -> Snapshot:
    # The parts that each edit replaces are read first, before any slow work.
    held = read_part(folder, manifest.messages) if manifest.messages else None
    contents, history, messages = _contents(folder, manifest)
    known: dict[str, EncodedText] = {}
    for name in manifest.texts:
        try:
            known |= encoding.parse(read_part(folder, name))[0]
        except LetdglError:
            if migrations.read_manifest(folder) != manifest:
                raise  # a writer has replaced it
            log.warning("%s is damaged, so its texts are read again until the next change.", folder / name)
    if held:
        decided, arrays = encoding.parse(held)
        known, messages = known | decided, json.loads(arrays["ids"].tobytes())
    left = traces.parse(read_part(folder, manifest.traces)) if manifest.traces else {}
    encoder = TextEncoder(model, list(contents.corrections.values()))
    known = known if manifest.reader == encoding.READER else encoder.read_alike(known)
    return Snapshot(manifest, contents, history, encoder, known, messages, left)


def _of_format_1(folder: Path, manifest: IndexManifest, model: Embedder) -> Snapshot:
    stored = json.loads(read_part(folder, manifest.entries))
    parts = migrations.states_of_format_1(folder, manifest)
    encoder = TextEncoder(model, [CorrectionRow(*row) for row in stored["corrections"]])
    respell = encoder.corrections.respell
    states = {text: each for part in parts for text, each in part.items()}
    contents, history, _ = migrations.from_format_2(migrations.as_format_2(stored, parts, respell), folder)
    known = {
        text: encoder.encoded(encoder.read(text).text, states[respell(text)].astype(np.float32))
        for entry in contents.entries.values()
        for text in entry.wordings
        if respell(text) in states
    }
    return Snapshot(manifest, contents, history, encoder, known)
