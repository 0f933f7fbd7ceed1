"""The vectors that the sememes of the paper's model start from."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.lexicon import chinese_name
from letdgl.lexicon.vectors import SememeVectors, read_vectors
from letdgl.models.layers.sememe_sets import name_tokens

log = logging.getLogger(__name__)
_NAME_SCALE = 1.0
"""About the root mean square of the authors' vectors, for when there are none to match."""


@torch.no_grad()
def start_sememes(
    rows: Tensor, recipe: Recipe, tokens: Tensor, known: SememeVectors | None, origin: str
) -> None:
    """Fill `rows` from the known vectors, and the others from the embeddings of their names' `tokens`."""
    names = recipe.lexicon.sememes
    row_of = {name: row for row, name in enumerate(known.names)} if known else {}
    row_of = {chinese_name(name): row for name, row in row_of.items()} | row_of
    found = {index: row_of.get(name, row_of.get(chinese_name(name))) for index, name in enumerate(names)}
    covered = {index: row for index, row in found.items() if row is not None}
    if names:
        scale = float(known.matrix.std()) if known and known.names else _NAME_SCALE
        rows.copy_(scale * _name_embeddings(recipe, tokens, rows.shape[1]))
    if known:
        rows[list(covered)] = torch.from_numpy(known.matrix[list(covered.values())])
        log.info("Sememe vectors: %d of %d from %s.", len(covered), len(names), origin)


def with_file(learned: SememeVectors, path: Path) -> SememeVectors:
    """The learned vectors come last, so that they win."""
    given, width = read_vectors(path), learned.matrix.shape[1]
    if given.matrix.shape[1] != width:
        raise LetdglError(f"The vectors in {path} are not {width} wide, as the --init-from run's are.")
    return SememeVectors(given.names + learned.names, np.vstack([given.matrix, learned.matrix]))


def _name_embeddings(recipe: Recipe, tokens: Tensor, width: int) -> Tensor:
    """Each name's mean token embedding, brought to `width` by a random projection, which keeps angles."""
    means = torch.zeros(len(recipe.lexicon.sememes), tokens.shape[1])
    for index, ids in enumerate(name_tokens(recipe)):
        if ids:
            means[index] = tokens[ids].mean(dim=0)
    projected = means @ torch.randn(tokens.shape[1], width)
    return projected / projected.square().mean().sqrt().clamp_min(1e-12)
