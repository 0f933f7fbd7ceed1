"""One graph from two texts, for researchers."""

import os
from collections.abc import Sequence

from letdgl.config import DEFAULT_ENCODER, make_config
from letdgl.graph.assembly import Assembler
from letdgl.graph.backend import DGLGraph
from letdgl.graph.heterographs import pair_graph
from letdgl.graph.recipe import Recipe
from letdgl.tables.pairs import Pair

PathLike = str | os.PathLike[str]


class GraphBuilder:
    """Builds the graph that a cache of the same recipe holds. The keywords are `letdgl build`'s flags."""

    def __init__(
        self,
        *,
        lexicon: PathLike | Sequence[PathLike] | None = None,
        segmenters: Sequence[str] | None = None,
        encoder: PathLike = DEFAULT_ENCODER,
        user_dict: PathLike | None = None,
        sememe_vectors: PathLike | None = None,
        max_tokens: int | None = None,
    ) -> None:
        lexicons = [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon
        settings = {
            "lexicon": lexicons and [os.fspath(each) for each in lexicons],
            "segmenters": segmenters,
            "user_dict": user_dict and os.fspath(user_dict),
            "max_tokens": max_tokens,
        }
        self._recipe = Recipe.make(
            make_config({"recipe": settings}).recipe,
            encoder=os.fspath(encoder),
            sememe_vectors=os.fspath(sememe_vectors) if sememe_vectors else None,
        )
        self._assembler = Assembler(self._recipe)

    @property
    def sememes(self) -> list[str]:
        """The names that sememe nodes' `id` indexes."""
        return self._recipe.lexicon.sememes

    def build(self, text_a: str, text_b: str) -> DGLGraph:
        return pair_graph(self._assembler.table([Pair(text_a, text_b)]), self._recipe)
