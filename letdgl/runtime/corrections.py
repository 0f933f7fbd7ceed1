"""From `--words` to the corrections of one model."""

import os
from typing import TYPE_CHECKING, TypeAlias

from letdgl.config import ALIGNED, ModelConfig
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.hownet.corrections import Corrections
from letdgl.tables.corrections import read_corrections
from letdgl.tables.reading import as_source

if TYPE_CHECKING:
    from pandas import DataFrame

Words: TypeAlias = "str | os.PathLike[str] | DataFrame | None"


def load_corrections(words: Words, config: ModelConfig, recipe: Recipe) -> Corrections:
    if words is None:
        return recipe.corrections()
    if config.kind != ALIGNED:
        raise LetdglError(
            "Corrections need the aligned model, and this is the paper's. Make one with `letdgl init` or "
            "`letdgl train --model aligned`."
        )
    return recipe.corrections(read_corrections(as_source(words)))
