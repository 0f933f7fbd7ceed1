"""A state for each distinct sense, from its sememes alone."""

from torch import Tensor, nn

from letdgl.graph import schema
from letdgl.graph.batching import SenseInput
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.lexicon import chinese_name
from letdgl.models.layers.kernels import Relations
from letdgl.models.layers.operators import AttentivePool, MultiDimGAT

SEMEME_ROWS = "senses.sets.sememes.weight"
"""Where both models keep their sememes' vectors."""
_MAX_NAME_TOKENS = 32


class SememeSets(nn.Module):
    """Sememes attend to those of their sense, o_m = relu(MD-GAT(e_m, {e_n})), and then g = Pool({o_m})."""

    def __init__(
        self, *, n_sememes: int, sememe_width: int, width: int, n_heads: int, residual: bool
    ) -> None:
        super().__init__()
        self.sememes = nn.Embedding(n_sememes, sememe_width)
        self.projection = nn.Linear(sememe_width, width)
        self.attention = MultiDimGAT(in_width=width, out_width=width, n_heads=n_heads)
        self.norm = nn.LayerNorm(width) if residual else None
        self.pool = AttentivePool(width=width)

    def forward(self, relations: Relations, senses: SenseInput) -> Tensor:
        members = self.projection(self.sememes(senses.sememes)).index_select(0, senses.members)
        read = self.attention(relations[schema.MEMBER_PEERS], members, members).relu()
        members = read if self.norm is None else self.norm(members + read)
        return self.pool(relations[schema.MEMBER_IN_SET], members)  # (sets, width)


def name_tokens(recipe: Recipe) -> list[list[int]]:
    """Gives the token ids of each sememe's Chinese name."""
    names = (recipe.normalise(chinese_name(name)) for name in recipe.lexicon.sememes)
    return [[token.id for token in recipe.tokenizer.tokenize(name)[:_MAX_NAME_TOKENS]] for name in names]
