"""How often the aligned model chooses the right sense, on uses that it was never trained on."""

import json
from pathlib import Path

import numpy as np

from letdgl.graph.assembly import Assembler
from letdgl.graph.views import view_text
from letdgl.models.aligned.bi_encoder import BiEncoder
from letdgl.tables.pairs import Pair

_CONTEXT_CHARACTERS = 50


def right_senses(model: BiEncoder, uses_file: Path) -> tuple[int, int, int]:
    """The uses chosen rightly, those whose right sense the lexicon has, and of these, those off the lattice.

    A word that no segmenter gave counts as wrong.
    """
    assembler, lexicon = Assembler(model.recipe), model.recipe.lexicon
    right = known = off_lattice = 0
    for use in map(json.loads, uses_file.read_text(encoding="utf-8").splitlines()):
        word = use["text"][use["start"] : use["end"]]
        senses = [{lexicon.sememes[i] for i in lexicon.sememe_sets[s]} for s in lexicon.words.get(word, ())]
        if set(use["sememes"]) not in senses:
            continue
        known += 1
        first = max(use["start"] - _CONTEXT_CHARACTERS, 0)
        text = use["text"][first : use["end"] + _CONTEXT_CHARACTERS]
        table = assembler.table([Pair(text, text)])
        # As it is typed, since leaving out its courtesy would move the use.
        reader = model.remembering()
        reader.read_ahead(table.graphs)
        weights = iter(reader.score(reader.arrays(table)).sense_weights.tolist())
        chosen = {
            (each.start + first, each.end + first): each.senses[
                np.argmax([next(weights) for _ in each.senses])
            ]
            for each in view_text(table.graphs, model.recipe).words
            if each.senses
        }
        off_lattice += (use["start"], use["end"]) not in chosen
        right += set(chosen.get((use["start"], use["end"]), ())) == set(use["sememes"])
    return right, known, off_lattice
