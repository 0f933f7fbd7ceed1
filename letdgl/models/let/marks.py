"""What the graph knows of a pair's differing words, as marks on their tokens for the encoder to read."""

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.errors import LetdglError
from letdgl.graph import schema
from letdgl.graph.batching import EncoderInput
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import Graphs, TextGraphs
from letdgl.lexicon.replacement import evidence
from letdgl.text.words.dictionary import Span, sound_alike
from letdgl.text.words.differences import Wording, differences, wording
from letdgl.text.words.order import exchanged_roles
from letdgl.text.words.values import values

MARKS = ("exchanged", "same sound", "same sense", "contrary")
_LONGEST_WORD = 4


class Marks(nn.Module):
    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.vectors = nn.Parameter(
            torch.randn(len(MARKS), embeddings.shape[1]) * embeddings.detach().std().item()
        )

    def forward(self, tokens: EncoderInput, marks: Tensor, embeddings: Tensor) -> Tensor:
        """Embeds the tokens, and adds to each a learned vector for each of its marks.

        Args:
            tokens: The padded rows of token ids.
            marks: 0 or 1, of shape (token nodes, marks).
            embeddings: The encoder's, of shape (vocabulary, width).

        Returns:
            The encoder's input, of shape (rows, length, width).
        """
        embedded = nn.functional.embedding(tokens.ids.flatten(), embeddings)
        return embedded.index_add(0, tokens.token_slots, marks @ self.vectors).unflatten(0, tokens.ids.shape)


def token_marks(texts: Graphs, recipe: Recipe) -> np.ndarray:
    """Gives 0 or 1 for each token and mark. `texts` lie side by side."""
    if not isinstance(texts, TextGraphs):
        raise LetdglError("Marks need the texts, which a DGL graph lacks. Leave marks out, or use train.py.")
    wordings = []
    for typed, words in zip(texts.texts, texts.nodes_by_graph(schema.WORD), strict=True):
        text = recipe.normalise(typed[: max(end for _, end, _ in words)])
        wordings.append(wording(text, words, values(text)))
    tokens, owner = texts.nodes[schema.TOKEN], texts.owner(schema.TOKEN)
    found = np.zeros((len(owner), len(MARKS)), np.float32)
    for first in range(0, len(texts), 2):
        for mark, side, (start, end) in _marked_spans(wordings[first], wordings[first + 1], recipe):
            is_inside = (owner == first + side) & (tokens["start"] < end) & (start < tokens["end"])
            found[is_inside, MARKS.index(mark)] = 1
    return found


def _marked_spans(a: Wording, b: Wording, recipe: Recipe) -> list[tuple[str, int, Span]]:
    found = [
        ("exchanged", side, own.span(*span))
        for side, (own, other) in enumerate(((a, b), (b, a)))
        for span in exchanged_roles(own.text, other.text, own.cuts)
    ]
    for difference in differences(a, b):
        word, other = difference.words
        # A word that both texts have has only moved.
        if word in b.text or other in a.text or min(len(word), len(other)) > _LONGEST_WORD:
            continue
        known = evidence(word, other, recipe.lexicon, 1)
        holds = {
            "same sound": sound_alike(word, other) and not (known.other_number or known.contrary),
            "same sense": known.same_sense,
            "contrary": known.contrary or known.series,
        }
        found += [(mark, *each) for mark in filter(holds.get, holds) for each in enumerate(difference.spans)]
    return found
