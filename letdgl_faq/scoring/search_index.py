"""An FAQ's entries with their texts encoded: all that a query is held against."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from letdgl.text.words.homophones import Homophones
from letdgl.text.words.values import exact_key
from letdgl_faq.encoding.texts import EncodedText, EncodedTexts, TextEncoder
from letdgl_faq.scoring.labels import labels_of
from letdgl_faq.scoring.message_graph import MessageGraph
from letdgl_faq.scoring.ridge import KernelRidge, representatives
from letdgl_faq.scoring.similarity import EVERYDAY_TEXTS, Similarity, Vectoriser, Vectors
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.store.contents import NOT_COVERED

_GRAPH_SHARE, _GRAPH_DECAY = 0.7, 0.4
"""The graph's share of a similarity is _GRAPH_SHARE / (texts an entry) ** _GRAPH_DECAY."""


class SearchIndex:
    """The vectors of an FAQ's texts, and the ridge over them. It never changes, so threads may share it.

    A row is one text. They lie entry after entry, each with its wordings and then its decided messages.
    The messages that are not covered come last, as if they were one more entry.
    """

    def __init__(
        self,
        entries: Sequence[FaqEntry],
        decided: Mapping[str, Sequence[EncodedText]],
        encoder: TextEncoder,
        encoded: EncodedTexts,
        graph: MessageGraph | None,
    ) -> None:
        """`decided` has the messages by the id of their entry, and `encoded` the wordings."""
        self.encoder, self.graph, self.entries = encoder, graph, entries
        self.has_answers = any(entry.answer for entry in entries)
        self.not_covered = len(entries)
        own = [[*map(encoded.__getitem__, each.wordings), *decided.get(each.id, ())] for each in entries]
        own.append(list(decided.get(NOT_COVERED, ())))
        self.texts = list(chain.from_iterable(own))
        self._sizes = np.array(list(map(len, own)))
        self.starts = np.cumsum(self._sizes) - self._sizes
        self.owners = np.repeat(np.arange(len(self._sizes)), self._sizes)
        marks = representatives(self._sizes[:-1]) if entries else np.zeros(0, bool)
        self.is_representative = np.append(marks, np.ones(self._sizes[-1], bool))
        self.sparsity = len(entries) / max(int(marks.sum()), 1)
        self.graph_share = _GRAPH_SHARE * self.sparsity**_GRAPH_DECAY if self.graph else 0.0

        typical = [self.texts[row] for row in np.flatnonzero(marks)] + [encoded[t] for t in EVERYDAY_TEXTS]
        self._vectoriser = Vectoriser.fitted(self.texts, typical)
        vectors = self.vectors(self.texts)
        self.similarity = Similarity(self._vectoriser, vectors, 1 - self.graph_share)
        self.ridge = KernelRidge(vectors, self.owners, self.is_representative)

    def typed(self, row: int) -> str:
        """Gives a wording as the keeper typed it."""
        return self.entries[self.owners[row]].wordings[row - self.starts[self.owners[row]]]

    def rows_like(self, key: str) -> list[int]:
        """Gives the rows that are this very question."""
        return self.rows_with_key.get(key, [])

    @cached_property
    def labels(self) -> list[str]:
        return labels_of(self.entries)

    def vectors(self, texts: Sequence[EncodedText]) -> Vectors:
        plain = self._vectoriser(texts)
        return plain.joined(self.graph(texts), self.graph_share) if self.graph else plain

    def can_answer(self, entry: int) -> bool:
        """An entry needs an answer, unless the FAQ is a plain list of questions."""
        return bool(self.entries[entry].answer) or not self.has_answers

    def is_known(self, reading: str) -> bool:
        return bool(self.rows_like(exact_key(reading)))

    def rows_of(self, entry: int) -> range:
        return range(self.starts[entry], self.starts[entry] + self._sizes[entry])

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
        n_wordings = np.array([*(len(each.wordings) for each in self.entries), 0])
        is_wording = np.arange(len(self.texts)) < (self.starts + n_wordings)[self.owners]
        own = list(compress(self.texts, is_wording))
        return Homophones({word for text in own for word in text.words.split()}, (text.text for text in own))

    def listed_words(self, entry: int) -> set[str]:
        """Gives the corrections' words that occur in the entry's wordings."""
        listed = self.encoder.corrections.listed
        return {word for row in self.wording_rows(entry) for word in listed(self.texts[row].text).values()}
