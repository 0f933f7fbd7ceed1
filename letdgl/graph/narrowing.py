"""The graphs of a recipe with fewer segmenters or annotators, from those that are built. None is loaded."""

from dataclasses import replace
from typing import Any

from letdgl.graph import schema
from letdgl.graph.annotations import carried
from letdgl.graph.assembly import graphs_of
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.text.lattice import cut_lattice
from letdgl.text.segmenters import CHARS, USER
from letdgl.text.tokenizer import Token


def can_narrow(built: Recipe, wanted: Recipe) -> bool:
    """A word records who gave it. `chars` can be added too, unless annotators would have to see its words."""
    segmenters = built.segmenters | ({} if wanted.annotators else {CHARS: ""})
    narrow = replace(built, segmenters=wanted.segmenters, annotators=wanted.annotators, code=wanted.code)
    return (
        wanted.segmenters.items() <= segmenters.items()
        and all(built.annotators.get(name) == each for name, each in wanted.annotators.items())
        and wanted.code.items() <= built.code.items()
        and narrow.digest == wanted.digest
    )


def narrowed(texts: TextGraphs, built: Recipe, wanted: Recipe) -> TextGraphs:
    kept = [*wanted.rival_segmenters, USER]
    sources: Any = sum(
        (texts.nodes[schema.WORD]["sources"] & built.bits_of([name]) != 0) * wanted.bits_of([name])
        for name in kept
    )
    own = replace(texts, nodes=texts.nodes | {schema.WORD: texts.nodes[schema.WORD] | {"sources": sources}})
    lattices = []
    for text, length, tokens, words in zip(
        texts.texts,
        texts.lengths.tolist(),
        own.nodes_by_graph(schema.TOKEN),
        own.nodes_by_graph(schema.WORD),
        strict=True,
    ):
        spans = [word for word in words if word[2]]
        if CHARS in wanted.segmenters:  # its words are the tokens, as far as any word reaches
            spans.append((0, max(end for _, end, _ in words), wanted.bits_of([CHARS])))
        normalised, own_tokens = wanted.normalise(text), list(map(Token._make, tokens))
        lattices.append(cut_lattice(text, normalised, own_tokens, spans, keep=len(tokens), length=length))
    graphs = replace(graphs_of(lattices, wanted.lexicon), truncated=texts.truncated)
    return carried(texts, graphs, wanted.annotators)
