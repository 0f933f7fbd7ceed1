"""An FAQ's entries with their texts encoded: all that a query is held against."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from letdgl.text.words.homophones import Homophones
from letdgl.text.words.values import exact_key
from letdgl_faq.encoding import EncodedText, EncodedTexts, TextEncoder
from letdgl_faq.scoring.message_graph import MessageGraph
from letdgl_faq.scoring.ridge import KernelRidge, representatives
from letdgl_faq.scoring.similarity import EVERYDAY_TEXTS, Similarity, Vectoriser, Vectors
from letdgl_faq.store.contents import Contents

_GRAPH_SHARE, _GRAPH_DECAY = 0.7, 0.4
"""The graph's share of a similarity is _GRAPH_SHARE / (texts an entry) ** _GRAPH_DECAY."""


class SearchIndex:
    """The vectors of an FAQ's texts, and the ridge over them. It never changes, so threads may share it.

    A row is one text. They lie entry after entry, each with its wordings and then its decided messages.
    The messages that are not covered come last, as if they were one more entry.
    """

    def __init__(
        self, contents: Contents, encoder: TextEncoder, encoded: EncodedTexts, graph: MessageGraph | None
    ) -> None:
        self.encoder, self.graph, self.entries = encoder, graph, contents.entries
        self.has_answers = any(entry.answer for entry in self.entries)
        self.not_covered = len(self.entries)
        self.typed = contents.texts()
        self.texts = [encoded[text] for text in self.typed]
        sizes = np.array([len(entry.wordings) + len(entry.messages) for entry in self.entries])
        self._sizes = np.append(sizes, len(contents.not_covered))
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.owners = np.repeat(np.arange(len(self._sizes)), self._sizes)
        marks = representatives(sizes)
        self.is_representative = np.append(marks, np.ones(self._sizes[-1], bool))
        self.sparsity = len(sizes) / int(marks.sum())
        self.graph_share = _GRAPH_SHARE * self.sparsity**_GRAPH_DECAY if self.graph else 0.0

        typical = [self.texts[row] for row in np.flatnonzero(marks)] + [encoded[t] for t in EVERYDAY_TEXTS]
        self._vectoriser = Vectoriser.fitted(self.texts, typical)
        vectors = self.vectors(self.texts)
        self.similarity = Similarity(self._vectoriser, vectors, 1 - self.graph_share)
        self.ridge = KernelRidge(vectors, self.owners, self.is_representative)

    def vectors(self, texts: Sequence[EncodedText]) -> Vectors:
        plain = self._vectoriser(texts)
        return plain.joined(self.graph(texts), self.graph_share) if self.graph else plain

    def can_answer(self, entry: int) -> bool:
        """An entry needs an answer, unless the FAQ is a plain list of questions."""
        return bool(self.entries[entry].answer) or not self.has_answers

    def is_known(self, reading: str) -> bool:
        return exact_key(reading) in self.rows_with_key

    def rows_of(self, entry: int) -> range:
        return range(self._starts[entry], self._starts[entry] + self._sizes[entry])

    def wording_rows(self, entry: int) -> range:
        """Gives the rows of the keeper's own texts, which are the only ones that a reply may show."""
        return self.rows_of(entry)[: len(self.entries[entry].wordings)]

    def is_wording(self, row: int) -> bool:
        entry = self.owners[row]
        return entry != self.not_covered and row in self.wording_rows(entry)

    @cached_property
    def rows_with_key(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, text in enumerate(self.texts):
            rows[text.key].append(row)
        return dict(rows)

    @cached_property
    def homophones(self) -> Homophones:
        """Finds the slips of the keyboard for the words of the keeper's wordings."""
        own = [self.texts[row] for entry in range(len(self.entries)) for row in self.wording_rows(entry)]
        return Homophones({word for text in own for word in text.words.split()}, (text.text for text in own))

    def listed_words(self, entry: int) -> set[str]:
        """Gives the corrections' words that occur in the entry's wordings."""
        listed = self.encoder.corrections.listed
        return {word for row in self.wording_rows(entry) for word in listed(self.texts[row].text).values()}
