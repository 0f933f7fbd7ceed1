"""A bi-encoder as an application uses it. These two classes are all that one needs to know of models."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from letdgl.config import Settings, check_precision
from letdgl.errors import ConversionError, LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.lexicon import Lexicon
from letdgl.matching.matcher import Matcher
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.models.aligned.config import AlignedConfig
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.runtime.onnx.exported import Export
from letdgl.runtime.saved import open_saved, saved_digest
from letdgl.runtime.sharing import without_paths
from letdgl.runtime.untrained import untrained_export
from letdgl.tables.corrections import CorrectionRow
from letdgl.text.lattice import Lattice

log = logging.getLogger(__name__)


class Embedder:
    """Gives a text its lattice and its vectors, and reranks with the same weights. Threads may share it."""

    def __init__(self, model: BiEncoder, threshold: float) -> None:
        self._model, self._threshold, self.corrections = model, threshold, model.corrections
        self.normalise, self.has_token = model.recipe.normalise, model.recipe.tokenizer.has_token

    def with_corrections(self, rows: Sequence[CorrectionRow]) -> "Embedder":
        return Embedder(self._model.with_corrections(self._model.recipe.corrections(rows)), self._threshold)

    @property
    def lexicon(self) -> Lexicon:
        return self._model.recipe.lexicon

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self._model, self._threshold)

    def lattice(self, text: str) -> Lattice:
        return self._assembler.lattice(text)

    def token_states(self, lattices: Sequence[Lattice]) -> list[np.ndarray]:
        """Gives each text's states, of shape (tokens, 2, width): the mean of all layers, and the last."""
        ids = [[token.id for token in lattice.tokens] for lattice in lattices]
        states = self._model.encode_apart(np.concatenate(ids), np.array(list(map(len, ids))))
        return [each.tokens for each in states]

    @cached_property
    def _assembler(self) -> Assembler:
        return Assembler(self._model.recipe, self.corrections)


class SavedEmbedder:
    """The folder of an aligned model: an export, which needs no torch, or a run, which a GPU needs."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._saved = folder, (saved := open_saved(folder))
        self.is_export, self.corrections = isinstance(saved, Export), tuple(saved.index.corrections)
        self.may_be_trained = isinstance(saved, Export) or saved.index.best_epoch > 0
        if not isinstance(saved.index.model, AlignedConfig):
            raise LetdglError(f"{folder} is no aligned model. Make one with `letdgl train --model aligned`.")
        if not isinstance(saved, Export) and not saved.index.finished:
            raise LetdglError(f"The run {folder} is unfinished. Continue it with `letdgl train --resume`.")

    @classmethod
    def untrained(
        cls, scratch: Path, settings: Sequence[Settings], like: Self | None, device: str, precision: str
    ) -> Self:
        """Makes a model that takes what the settings leave open from `like`. It may lie in `scratch`."""
        inherited = like._saved.index.model_dump(include={"model"}) if like else None
        config = make_config(*settings, UNTRAINED, inherited=inherited)
        base = like._saved.recipe if like else None
        if not _needs_torch(device, precision):
            with suppress(ConversionError):  # `converted` reports it
                return cls(untrained_export(config, precision, base))
        from letdgl.runtime.run import save_untrained

        save_untrained(scratch, config, Recipe.of(config, base))
        return cls(scratch)

    @cached_property
    def digest(self) -> str:
        return saved_digest(self.folder)

    def has_settings(self, settings: Sequence[Settings]) -> bool:
        """Tells whether the settings ask for nothing but what this model has."""
        index, recipe = self._saved.index, self._saved.recipe
        config = make_config(*settings, UNTRAINED, inherited=index.model_dump(include={"model"}))
        return without_paths(config.model) == without_paths(index.model) and (
            not config.recipe.model_fields_set
            or Recipe.of(config, recipe, keeps_tokenizer=True).digest == recipe.digest
        )

    def suits(self, device: str, precision: str) -> bool:
        """Tells whether this is the form that `converted` would give for the device and the precision."""
        if not isinstance(self._saved, Export):
            return _needs_torch(device, precision)
        held = self._saved.index.precision or precision
        return not _needs_torch(device, precision) and check_precision(precision) in ("auto", held)

    def converted(self, scratch: Path, device: str, precision: str) -> "SavedEmbedder":
        """Exports a run into `scratch`, unless it is to run in torch or cannot be converted."""
        if not self.is_export and not _needs_torch(device, precision):
            try:
                return self.export(scratch, precision)
            except ConversionError as error:
                log.warning("%s It will need torch.", error)
        return self

    def export(self, folder: Path, precision: str) -> "SavedEmbedder":
        """Writes an export into a new folder. One that is an export already is copied as it is."""
        if self.is_export:
            shutil.copytree(self.folder, folder)
        else:
            from letdgl.runtime.exporting import write_export

            write_export(self.folder, folder, precision)
        return SavedEmbedder(folder)

    def load(self, device: str, precision: str) -> Embedder:
        model = self._saved.scorer(device, precision)
        assert isinstance(model, BiEncoder)  # its config has said so
        return Embedder(model, self._saved.index.threshold)


def _needs_torch(device: str, precision: str) -> bool:
    return device not in ("auto", "cpu") or precision == "bf16"
