"""Training over a frozen encoder, whose states are computed once a text and kept for every epoch."""

from dataclasses import replace

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.graph.pairs import PairTable
from letdgl.models.scorer import Scorer
from letdgl.progress import Advance, no_progress, progress


def with_frozen_states(model: Scorer, corpora: list[Corpus]) -> list[Corpus]:
    known: dict[str, object] = {}

    def attach(table: PairTable, advance: Advance = no_progress) -> PairTable:
        texts = table.graphs.texts
        if new := {text: row for row, text in enumerate(texts) if text not in known}:
            read = model.with_states(table.graphs.take(list(new.values())), advance, halved=True)
            known.update(zip(new, read.states, strict=True))
        return replace(table, graphs=replace(table.graphs, states=np.fromiter(map(known.get, texts), object)))

    n_texts = len({text for corpus in corpora for table in corpus.tables() for text in table.graphs.texts})
    with progress("Encoding", n_texts, unit="texts") as advance:
        for corpus in corpora:
            for table in corpus.tables():
                attach(table, advance)
    return [corpus.mapped(attach) for corpus in corpora]
