"""The model that training starts from: a pretrained encoder, or an earlier run's weights."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from letdgl.config import ALIGNED, Config, ModelConfig
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.hownet.vectors import SememeVectors, read_vectors
from letdgl.model.aligned import Aligned
from letdgl.model.base import PairModel
from letdgl.model.encoders import Encoder, PretrainedEncoder, blank_encoder, initial_encoder
from letdgl.model.let import Let

log = logging.getLogger(__name__)
_SEMEME_ROWS = "senses.sets.sememes.weight"
_MAX_NAME_TOKENS = 32
_NAME_SCALE = 1.0
"""About the root mean square of the authors' vectors, for when there are none to match."""


def model_of(config: ModelConfig, recipe: Recipe, encoder: Encoder) -> Let | Aligned:
    return (Aligned if config.kind == ALIGNED else Let)(config, recipe, encoder)


def fresh_model(config: ModelConfig, recipe: Recipe) -> Let | Aligned:
    encoder = _cut(initial_encoder(config, recipe), config)
    if config.kind == ALIGNED:
        aligned = Aligned(config, recipe, encoder)
        _encode_sememes(aligned)
        return aligned
    vectors = read_vectors(Path(config.sememe_vectors)) if config.sememe_vectors else None
    if vectors is not None:
        config = config.model_copy(update={"sememe_width": vectors.matrix.shape[1]})
    model = Let(config, recipe, encoder)
    _start_sememes(model, vectors, "the vector file")
    return model


def untrained_model(config: Config, recipe: Recipe) -> Aligned:
    torch.manual_seed(config.training.seed)
    model = fresh_model(config.model, recipe)
    assert isinstance(model, Aligned)
    return model.eval()


def continued_model(earlier: PairModel, config: ModelConfig, recipe: Recipe) -> Let | Aligned:
    """`earlier`'s weights under a recipe whose lexicon may differ: sememe rows follow their names."""
    if recipe.tokenizer.serialised != earlier.recipe.tokenizer.serialised:
        raise LetdglError(
            "The data was built with another tokenizer than the --init-from run's. Give the pair file."
        )
    # The BiLSTM is made anew, as its dropout is one of our settings.
    encoder = earlier.encoder if earlier.encoder.is_pretrained else blank_encoder(config, recipe, {})
    model = model_of(config, recipe, _cut(encoder, config))
    weights, own = earlier.state_dict(), model.state_dict()
    if isinstance(model, Aligned):
        if _SEMEME_ROWS in own and recipe.lexicon.sememes != earlier.recipe.lexicon.sememes:
            _encode_sememes(model)
            weights[_SEMEME_ROWS] = own[_SEMEME_ROWS]
    elif _SEMEME_ROWS in own:
        learned = SememeVectors(earlier.recipe.lexicon.sememes, weights[_SEMEME_ROWS].numpy())
        origin = "the earlier run"
        if config.sememe_vectors and config.sememe_vectors != earlier.config.sememe_vectors:
            learned, origin = _with_file(learned, Path(config.sememe_vectors)), f"{origin} or the vector file"
        _start_sememes(model, learned, origin)
        weights[_SEMEME_ROWS] = own[_SEMEME_ROWS]
    model.load_state_dict(weights)
    return model


def _cut(encoder: Encoder, config: ModelConfig) -> Encoder:
    if config.encoder_layers and isinstance(encoder, PretrainedEncoder):
        encoder.keep_layers(config.encoder_layers)
    return encoder


def _with_file(learned: SememeVectors, path: Path) -> SememeVectors:
    """The learned vectors come last, so that they win."""
    given, width = read_vectors(path), learned.matrix.shape[1]
    if given.matrix.shape[1] != width:
        raise LetdglError(f"The vectors in {path} are not {width} wide, as the --init-from run's are.")
    return SememeVectors(given.names + learned.names, np.vstack([given.matrix, learned.matrix]))


@torch.no_grad()
def _encode_sememes(model: Aligned) -> None:
    if model.senses is None or not model.recipe.lexicon.sememes:
        return
    # A name that gives no token is read as the padding token.
    names = [
        _name_ids(model, name) or [model.recipe.tokenizer.template.pad]
        for name in model.recipe.lexicon.sememes
    ]
    states = model.encode_apart(np.concatenate(names), np.array([len(ids) for ids in names]))
    vectors = np.stack([each.tokens[:, -1].mean(axis=0) for each in states])
    vectors -= vectors.mean(axis=0)
    model.senses.sets.sememes.weight.copy_(torch.from_numpy(vectors / max(vectors.std(), 1e-12)))


@torch.no_grad()
def _start_sememes(model: Let, known: SememeVectors | None, origin: str) -> None:
    if model.sememe_embedding is None:
        return
    names, rows = model.recipe.lexicon.sememes, model.sememe_embedding.weight
    row_of = {name: row for row, name in enumerate(known.names)} if known else {}
    row_of = {_chinese(name): row for name, row in row_of.items()} | row_of
    found = {index: row_of.get(name, row_of.get(_chinese(name))) for index, name in enumerate(names)}
    covered = {index: row for index, row in found.items() if row is not None}
    if names:
        scale = float(known.matrix.std()) if known and known.names else _NAME_SCALE
        rows.copy_(scale * _name_embeddings(model, names, rows.shape[1]))
    if known:
        rows[list(covered)] = torch.from_numpy(known.matrix[list(covered.values())])
    log.info(
        "Sememe vectors: %d of %d from %s, %d from the encoder's embedding of their names.",
        *(len(covered), len(names), origin, len(names) - len(covered)),
    )


def _name_embeddings(model: Let, names: list[str], width: int) -> Tensor:
    """Each name's mean token embedding, brought to `width` by a random projection, which keeps angles."""
    table = model.encoder.token_embeddings()
    means = torch.zeros(len(names), table.shape[1])
    for index, name in enumerate(names):
        if ids := _name_ids(model, name):
            means[index] = table[ids].mean(dim=0)
    projected = means @ torch.randn(table.shape[1], width)
    return projected / projected.square().mean().sqrt().clamp_min(1e-12)


def _name_ids(model: PairModel, name: str) -> list[int]:
    tokens = model.recipe.tokenizer.tokenize(model.recipe.normalise(_chinese(name)))
    return [token.id for token in tokens[:_MAX_NAME_TOKENS]]


def _chinese(name: str) -> str:
    """HowNet's sememes that share a Chinese name are written `English|Chinese`."""
    return name.rpartition("|")[2]
