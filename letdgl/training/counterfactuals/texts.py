"""A corpus's texts, each with the words of its lattice that an edit may replace."""

from typing import NamedTuple

from letdgl.cache.corpus import Corpus
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import WORD
from letdgl.graph.texts import is_disputed
from letdgl.text.words.dictionary import Span

_MOST_TEXTS = 100_000


class EditableWord(NamedTuple):
    start: int
    end: int
    form: str


class Text(NamedTuple):
    typed: str
    normalised: str
    words: list[EditableWord]
    """Those that all segmenters give. Half a word in another's place would make no sense."""

    def edited(self, start: int, end: int, replacement: str) -> str:
        return self.typed[:start] + replacement + self.typed[end:]


class EditedPair(NamedTuple):
    a: str
    b: str
    new: Span = (0, 0)
    """The characters of `b` whose fluency is in doubt, if any are."""
    least_fluency: float = 0


def texts_of(corpus: Corpus, recipe: Recipe) -> list[Text]:
    """Gives each distinct text that is read whole."""
    found: dict[str, Text] = {}
    rivals = recipe.bits_of(recipe.rival_segmenters)
    for table in corpus.tables():
        graphs = table.graphs
        for typed, is_cut, words in zip(
            graphs.texts, graphs.truncated, graphs.nodes_by_graph(WORD), strict=True
        ):
            if not is_cut:
                text = recipe.normalise(typed)
                agreed = (
                    EditableWord(p, q, text[p:q])
                    for p, q, sources in words
                    if not is_disputed(sources, rivals)
                )
                found[text] = Text(typed, text, sorted(agreed))
        if len(found) >= _MOST_TEXTS:
            break
    return list(found.values())
