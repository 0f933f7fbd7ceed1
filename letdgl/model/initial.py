"""The model that training starts from: a pretrained encoder, or an earlier run's weights."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from letdgl.config import ModelConfig
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.hownet.vectors import SememeVectors, read_vectors
from letdgl.model.encoders import initial_encoder
from letdgl.model.let import Let
from letdgl.text.normalise import normalise

log = logging.getLogger(__name__)
_SEMEME_ROWS = "senses.sets.sememes.weight"
_NAME_SCALE = 1.0
"""About the root mean square of the authors' vectors, for when there are none to match."""


def fresh_model(config: ModelConfig, recipe: Recipe) -> Let:
    vectors = read_vectors(Path(config.sememe_vectors)) if config.sememe_vectors else None
    if vectors is not None:
        config = config.model_copy(update={"sememe_width": vectors.matrix.shape[1]})
    model = Let(config, recipe, initial_encoder(config, recipe))
    _start_sememes(model, vectors, "the vector file")
    return model


def continued_model(earlier: Let, config: ModelConfig, recipe: Recipe) -> Let:
    """`earlier`'s weights under a recipe whose lexicon may differ: sememe rows follow their names."""
    if recipe.tokenizer.serialised != earlier.recipe.tokenizer.serialised:
        raise LetdglError(
            "The data was built with another tokenizer than the --init-from run's. Give the pair file."
        )
    model = Let(config, recipe, earlier.encoder)
    weights, own = earlier.state_dict(), model.state_dict()
    if earlier.sememe_embedding is not None and model.sememe_embedding is not None:
        learned = SememeVectors(earlier.recipe.lexicon.sememes, weights[_SEMEME_ROWS].numpy())
        origin = "the earlier run"
        if config.sememe_vectors and config.sememe_vectors != earlier.config.sememe_vectors:
            learned, origin = _with_file(learned, Path(config.sememe_vectors)), f"{origin} or the vector file"
        _start_sememes(model, learned, origin)
        weights[_SEMEME_ROWS] = own[_SEMEME_ROWS]
    model.load_state_dict(weights)
    return model


def _with_file(learned: SememeVectors, path: Path) -> SememeVectors:
    """The learned vectors come last, so that they win."""
    given, width = read_vectors(path), learned.matrix.shape[1]
    if given.matrix.shape[1] != width:
        raise LetdglError(f"The vectors in {path} are not {width} wide, as the --init-from run's are.")
    return SememeVectors(given.names + learned.names, np.vstack([given.matrix, learned.matrix]))


@torch.no_grad()
def _start_sememes(model: Let, known: SememeVectors | None, origin: str) -> None:
    if model.sememe_embedding is None:
        return
    names, rows = model.recipe.lexicon.sememes, model.sememe_embedding.weight
    row_of = {name: row for row, name in enumerate(known.names)} if known else {}
    covered = [index for index, name in enumerate(names) if name in row_of]
    if names:
        scale = float(known.matrix.std()) if known and known.names else _NAME_SCALE
        rows.copy_(scale * _name_embeddings(model, names, rows.shape[1]))
    if known:
        rows[covered] = torch.from_numpy(known.matrix[[row_of[names[index]] for index in covered]])
    log.info(
        "Sememe vectors: %d of %d from %s, %d from the encoder's embedding of their names.",
        *(len(covered), len(names), origin, len(names) - len(covered)),
    )


def _name_embeddings(model: Let, names: list[str], width: int) -> Tensor:
    """Each name's mean token embedding, brought to `width` by a random projection, which keeps angles."""
    table = model.encoder.token_embeddings()
    means = torch.zeros(len(names), table.shape[1])
    for index, name in enumerate(names):
        if ids := [token.id for token in model.recipe.tokenizer.tokenize(normalise(name))]:
            means[index] = table[ids].mean(dim=0)
    projected = means @ torch.randn(table.shape[1], width)
    return projected / projected.square().mean().sqrt().clamp_min(1e-12)
