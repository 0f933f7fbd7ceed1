"""What opens the indexes of earlier formats. The next change to one stores it in the current format."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load

from letdgl.tables.corrections import CorrectionRow
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.store.contents import NOT_COVERED, Check, Contents, Entries, changes_between
from letdgl_faq.store.edits import with_id
from letdgl_faq.store.folder import INDEX_FORMAT, IndexManifest, read_part
from letdgl_faq.store.history import History, Step
from letdgl_faq.store.sheet import OWN

_TEXTS_A_PART = 10_000
_DIGEST = "\0"
"""Format 2 kept only digests of the last sheet. They follow this mark, until a sheet shows their texts."""


def read_manifest(folder: Path) -> IndexManifest:
    manifest = INDEX_FORMAT.read_index(folder, IndexManifest)
    return manifest if manifest.identity else manifest.model_copy(update={"identity": manifest.entries})


def states_of_format_1(folder: Path, manifest: IndexManifest) -> list[dict[str, np.ndarray]]:
    """Gives the tokens' states of each part's texts, as the corrections respelt them."""
    parts = []
    for arrays in (load(read_part(folder, name)) for name in manifest.texts):
        states = np.split(arrays["states"], np.cumsum(arrays["counts"][:, 0])[:-1])
        parts.append(dict(zip(json.loads(arrays["texts"].tobytes())[1], states, strict=True)))
    return parts


def as_format_2(
    stored: dict[str, Any], parts: Sequence[dict[str, Any]], respell: Callable[[str], str]
) -> Any:
    """Format 1 records no edits, but they show: a save put its texts in new parts, and removed none."""
    built: set[str] = set()
    for number, texts in enumerate(parts):
        built.update(texts if len(built) == number * _TEXTS_A_PART else ())
    entries: list[dict[str, Any]] = []
    for wordings, answer, extra in stored["entries"]:
        own = [_digest(text) for text in wordings if respell(text) in built]
        cells = {name: _digest(cell) for name, cell in extra.items()}
        origin = {"wordings": own, "answer": _digest(answer), "extra": cells} if own else None
        entry = {"wordings": wordings, "answer": answer, "extra": extra}
        entries.append(entry | {"messages": [], "origin": origin})
    gone = sorted(built.difference(respell(text) for each in entries for text in each["wordings"]))
    removed = [{"wordings": [_digest(text)], "answer": "", "extra": {}} for text in gone]
    return stored | {"entries": entries, "removed": removed, "not_covered": [], "checks": [], "replies": {}}


def from_format_2(stored: dict[str, Any], folder: Path) -> tuple[Contents, History, dict[str, str]]:
    """Gives the contents, a first step that makes them, and the decided messages by their ids."""
    entries, base, holders = dict[str, FaqEntry](), dict[str, FaqEntry](), dict[str, list[str]]()
    decided = dict.fromkeys(stored["not_covered"], NOT_COVERED)
    for each in stored["entries"]:
        entry = with_id(FaqEntry(tuple(each["wordings"]), each["answer"], each["extra"]), "", entries)
        entries[entry.id] = entry
        decided |= dict.fromkeys(each["messages"], entry.id)
        if each["origin"]:
            base[entry.id] = with_texts({"": _of_digests(each["origin"], entry.id)}, [entry])[""]
        for text in filter(None, (entry.answer, *entry.wordings[:3])):
            holders.setdefault(_digest(text), []).append(entry.id)
    for each in stored["removed"]:
        entry = with_id(_of_digests(each, ""), "", base)
        base[entry.id] = entry
    # A question whose entry is gone must not become one that should get no answer.
    right = (
        [key for name in each["names"] for key in holders.get(name, [name])] for each in stored["checks"]
    )
    checks = tuple(
        Check(each["text"], tuple(sorted(set(keys))))
        for each, keys in zip(stored["checks"], right, strict=True)
    )
    texts = {f"m{number}": text for number, text in enumerate(decided)}
    contents = Contents(
        entries, {key: decided[text] for key, text in texts.items()}, {}, stored["replies"], checks
    )
    contents = contents.with_corrections(CorrectionRow(*row) for row in stored["corrections"])
    index = json.loads((folder / INDEX_FORMAT.index_name).read_bytes())
    if "calibration" in index:  # the threshold of format 1 was on another scale
        contents = contents.with_target(index["calibration"]["precision_target"])
    else:
        contents = replace(contents, precision_target=index["precision_target"], threshold=index["threshold"])
    changes, rows = (changes_between(Contents(), each) for each in (contents, Contents(base)))
    return contents, History().with_step(Step("earlier", changes, sheet=OWN, rows=rows)), texts


def with_texts(base: Entries, rows: Sequence[FaqEntry]) -> Entries:
    """Puts the rows' texts in the place of their digests."""
    if not any(text.startswith(_DIGEST) for each in base.values() for text in _texts(each) if text):
        return base
    known = {_DIGEST + _digest(text): text for row in rows for text in _texts(row)}
    return {
        key: replace(
            each,
            wordings=tuple(known.get(text) or text for text in each.wordings),
            answer=known.get(each.answer or "", each.answer),
            extra={name: known.get(cell, cell) or "" for name, cell in each.extra.items()},
        )
        for key, each in base.items()
    }


def _of_digests(origin: dict[str, Any], key: str) -> FaqEntry:
    extra = {name: _DIGEST + cell for name, cell in origin["extra"].items()}
    wordings = tuple(_DIGEST + each for each in origin["wordings"])
    return FaqEntry(wordings, _DIGEST + origin["answer"], extra, key)


def _texts(entry: FaqEntry) -> list[str | None]:
    return [*entry.wordings, entry.answer, *entry.extra.values()]


def _digest(text: str | None) -> str:
    return hashlib.blake2b((text or "").encode(errors="surrogatepass"), digest_size=8).hexdigest()
