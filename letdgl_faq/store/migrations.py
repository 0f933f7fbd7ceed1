"""What opens the indexes of earlier formats. The next change to one stores it in the current format."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import model_validator
from safetensors.numpy import load

from letdgl.tables.corrections import CorrectionRow
from letdgl_faq.encoding import EncodedText, TextEncoder
from letdgl_faq.store.contents import Contents, Entry, Fingerprint, digest_of
from letdgl_faq.store.folder import INDEX_FORMAT, IndexManifest, read_part, threshold_for

_TEXTS_A_PART = 10_000


class _AnyManifest(IndexManifest, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Its threshold was on another scale, so the precision target sets it again."""
        if stored.get("format_version") != 1:
            return stored
        target = stored["calibration"]["precision_target"]
        return stored | {
            "identity": stored["entries"],
            "precision_target": target,
            "threshold": threshold_for(target),
        }


def read_manifest(folder: Path) -> IndexManifest:
    return IndexManifest(**dict(INDEX_FORMAT.read_index(folder, _AnyManifest)))


def corrections_of_format_1(folder: Path, manifest: IndexManifest) -> tuple[CorrectionRow, ...]:
    return tuple(
        CorrectionRow(*row) for row in json.loads(read_part(folder, manifest.entries))["corrections"]
    )


def contents_of_format_1(
    folder: Path, manifest: IndexManifest, encoder: TextEncoder
) -> tuple[Contents, dict[str, EncodedText]]:
    """It has no record of edits, but they show: a save added its texts in new parts, and removed none."""
    states: dict[str, np.ndarray] = {}
    built: set[str] = set()
    for number, name in enumerate(manifest.texts):
        arrays = load(read_part(folder, name))
        texts = json.loads(arrays["texts"].tobytes())[1]
        ends = np.cumsum(arrays["counts"][:, 0])  # each text's number of tokens
        states.update(zip(texts, np.split(arrays["states"], ends[:-1]), strict=True))
        if len(built) == number * _TEXTS_A_PART:
            built.update(texts)
    entries, encoded = [], {}
    for wordings, answer, extra in json.loads(read_part(folder, manifest.entries))["entries"]:
        respelt = {text: encoder.corrections.respell(text) for text in wordings}
        from_sheet = tuple(text for text in wordings if respelt[text] in built)
        origin = Entry(from_sheet, answer, extra).fingerprint() if from_sheet else None
        entries.append(Entry(tuple(wordings), answer, extra, origin=origin))
        for text in wordings:
            if respelt[text] in states:
                encoded[text] = encoder.encoded(
                    encoder.read(text).text, states[respelt[text]].astype(np.float32)
                )
    gone = built.difference(encoder.corrections.respell(text) for entry in entries for text in entry.wordings)
    removed = tuple(Fingerprint((digest_of(text),), "") for text in sorted(gone))
    return Contents(tuple(entries), removed=removed, corrections=tuple(encoder.corrections.rows)), encoded
