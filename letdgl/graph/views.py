"""A pair's graph as plain values: what `inspect --pair --json` prints and the reports draw."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from letdgl.graph import schema
from letdgl.graph.pairing import side_by_side
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.graph.texts import TextGraphs
from letdgl.tasks.base import Label, Task
from letdgl.tasks.match import MATCH
from letdgl.text.segmenters import source_names


@dataclass(frozen=True)
class TokenView:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class WordView:
    text: str
    start: int
    end: int
    segmenters: list[str]
    senses: list[list[str]]
    tokens: list[int]
    annotations: dict[str, Any] = field(default_factory=dict, kw_only=True)
    """Each annotator's value or, for one of edges, the indices of the words that this one sends to."""


@dataclass(frozen=True)
class TextView:
    text: str  # As typed. Every start and end slices it.
    tokens: list[TokenView]
    words: list[WordView]
    edges: list[tuple[int, int]]  # indices of adjacent words

    def without_senses(self) -> "TextView":
        return replace(self, words=[replace(word, senses=[]) for word in self.words])


@dataclass(frozen=True)
class PairView:
    index: int
    label: Label
    truncated: bool
    a: TextView
    b: TextView


def json_fields(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """This is the `dict_factory` of `asdict`, by which a word has annotations only if its recipe does."""
    return {name: value for name, value in fields if value or name != "annotations"}


def view_pair(pair: PairTable, recipe: Recipe, index: int = 0, task: Task = MATCH) -> PairView:
    """Gives the one pair of a table, as the paper's model reads it."""
    texts, label = side_by_side(pair, recipe), task.as_written(pair.targets[0])
    a, b = (view_text(texts.take([side]), recipe) for side in (0, 1))
    return PairView(index, label, bool(texts.truncated.any()), a, b)


def view_text(graph: TextGraphs, recipe: Recipe) -> TextView:
    """`graph` holds one text."""
    text = graph.texts[0]

    def spans(kind: str) -> list[tuple[str, int, int]]:
        starts, ends = (graph.nodes[kind][name].tolist() for name in ("start", "end"))
        return [(text[start:end], start, end) for start, end in zip(starts, ends, strict=True)]

    def senders(kind: schema.EdgeType, receiver: int) -> np.ndarray:
        return graph.edges[kind][0, graph.edges[kind][1] == receiver]

    def sememes(sense: int) -> list[str]:
        ids = graph.nodes[schema.SEMEME]["id"][senders(schema.SEMEME_IN_SENSE, sense)]
        return [recipe.lexicon.sememes[id_] for id_ in ids]

    def annotations(word: int) -> dict[str, Any]:
        values = {name: recipe.annotators[name].shown(each[word]) for name, each in graph.annotations.items()}
        return values | {
            kind[1]: each[1, each[0] == word].tolist() for kind, each in graph.annotated_edges.items()
        }

    return TextView(
        text=text,
        tokens=[TokenView(*span) for span in spans(schema.TOKEN)],
        words=[
            WordView(
                *span,
                segmenters=source_names(int(graph.nodes[schema.WORD]["sources"][row]), recipe.segmenters),
                senses=[sememes(sense) for sense in senders(schema.SENSE_OF_WORD, row)],
                tokens=senders(schema.TOKEN_IN_WORD, row).tolist(),
                annotations=annotations(row),
            )
            for row, span in enumerate(spans(schema.WORD))
        ],
        edges=[(earlier, later) for earlier, later in graph.edges[schema.WORD_PRECEDES_WORD].T.tolist()],
    )
