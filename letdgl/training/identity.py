"""What a run is made from, beside its pairs, its recipe and its settings."""

from collections.abc import Mapping
from pathlib import Path

from letdgl import plugins
from letdgl.config import Config
from letdgl.lexicon.corrections import Corrections
from letdgl.runtime.saved import saved_digest
from letdgl.storage.encoders import encoder_digest
from letdgl.storage.files import compact_json, digest, file_digest

Identity = dict[str, str]
"""A digest for each part, under the name that a message gives it. A part that is not at hand is left out."""
ENCODER = "encoder"


def identity_of(
    config: Config,
    *,
    corrections: Corrections | None = None,
    teacher: Path | None = None,
    init_from: Path | None = None,
) -> Identity:
    vectors = config.sememe_vectors and Path(config.sememe_vectors)
    rows = [row[:3] for row in corrections.rows] if corrections else []
    parts = {
        ENCODER: encoder_digest(config.model.encoder),
        "sememe vectors": file_digest(vectors) if vectors and vectors.is_file() else None,
        "teacher": saved_digest(teacher) if teacher else "",
        "--init-from run": saved_digest(init_from) if init_from else None,
        "corrections": digest(compact_json(rows)) if rows else "",
    }
    code = {f"code of the {name}": each for name, each in model_code(config).items()}
    return {name: part for name, part in parts.items() if part is not None} | code


def model_code(config: Config) -> dict[str, str]:
    return plugins.code_digests(model=[config.model.kind])


def changed_parts(stored: Mapping[str, str], now: Identity) -> list[str]:
    """A run of an earlier format has stored no parts, and so none is known to differ."""
    return [name for name, part in now.items() if stored and stored.get(name) != part]
