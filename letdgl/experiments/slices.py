"""The pairs on which the senses and the lattice should help."""

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.graph.schema import WORD
from letdgl.graph.texts import is_disputed


def slices_of(cache: Cache) -> dict[str, np.ndarray]:
    """Nearly every pair holds some such word, so each slice is followed by the pairs that hold most."""
    columns = []
    for table in Corpus.of([cache]).tables():
        disputed = is_disputed(
            table.graphs.nodes[WORD]["sources"], cache.recipe.bits_of(cache.recipe.rival_segmenters)
        )
        marks = (table.graphs.senses_per_word() > 1, disputed)
        columns.append(list(map(table.share_of_words, marks)))
    ambiguous, disputed = map(np.concatenate, zip(*columns, strict=True))
    return {
        "A word has several senses": ambiguous > 0,
        "Over half of the words have": ambiguous > 0.5,
        "The segmenters disagree": disputed > 0,
        "On over half of the words": disputed > 0.5,
    }
