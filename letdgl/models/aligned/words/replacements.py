"""The one word in which two texts differ, when the rest of them agrees."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from letdgl.graph.pairs import PairTable
from letdgl.graph.schema import WORD
from letdgl.lexicon.lexicon import Lexicon
from letdgl.lexicon.replacement import WordRelation, evidence, marks, weighed
from letdgl.models.aligned.words.features import TextFeatures
from letdgl.text.words.classes import without_grammar
from letdgl.text.words.differences import Difference, Wording, differences, differing, wording
from letdgl.text.words.order import is_done_to

WordVectors = Callable[[Sequence[str]], np.ndarray]

_LEAST_AGREEMENT = 0.5
_MOST_CHARACTERS = 24
_LONGEST_WORD = 5
_content = lru_cache(2**14)(without_grammar)


class Cues(NamedTuple):
    """What the model weighs of a replaced word."""

    one: float
    log_odds: float
    distance: float
    is_marked: float  # they are contrary, of one series, other names or numbers, or one is negated
    is_added: float
    is_for_grammar: float  # it stands in the place of a particle or the like, and so is as good as added


class Replaced(NamedTuple):
    difference: Difference | None  # None when only spaces and punctuation differ
    cues: Cues
    reason: str


NO_CUES = Cues(0, 0, 0, 0, 0, 0)
_ALIKE = Replaced(None, NO_CUES, "")


def replaced_words(
    pairs: PairTable, texts: Sequence[TextFeatures], lexicon: Lexicon, vectors_of: WordVectors
) -> list[Replaced | None]:
    """Gives, for each pair, the word that decides. A free paraphrase has none."""
    words = pairs.graphs.nodes_by_graph(WORD)
    wordings = [wording(text.text, own, text.numbers) for text, own in zip(texts, words, strict=True)]
    found = [_candidates(wordings[a], wordings[b], lexicon) for a, b in pairs.members.tolist()]
    asked = sorted({word for each in found for one, _ in each or () if all(one.words) for word in one.words})
    vectors = dict(zip(asked, vectors_of(asked), strict=True)) if asked else {}
    return [
        None
        if each is None
        else max((_weighed(*one, vectors) for one in each), key=lambda x: x.cues.log_odds, default=_ALIKE)
        for each in found
    ]


def _candidates(a: Wording, b: Wording, lexicon: Lexicon) -> list[tuple[Difference, WordRelation]] | None:
    most = min((1 - _LEAST_AGREEMENT) * (len(a.text) + len(b.text)), _MOST_CHARACTERS)
    if not (a.text and b.text) or len(set(a.text) ^ set(b.text)) > most:
        return None
    found = differences(a, b)
    if is_done_to(a.text, b.text, a.cuts) or is_done_to(b.text, a.text, b.cuts):
        passive = next(each for each in found if "被" in "".join(each.words))
        return [(passive, evidence(*passive.words, lexicon, 1)._replace(other_roles=1))]
    size = sum(len(word) for each in found for word in differing(*each.words))
    if size > _MOST_CHARACTERS or (size > most and len(found) > 1):
        return None
    contents = {each: (_content(each.words[0]), _content(each.words[1])) for each in found}
    changed = [each for each in found if contents[each][0] != contents[each][1]]
    if (
        size <= most
        and len(changed) <= 1
        and all(_is_a_word(text) for each in changed for text in contents[each])
    ):
        return [(each, evidence(*each.words, lexicon, 1)) for each in found]
    # Where more has changed, a word's meaning tells less than the cosine does, unless it is marked.
    replaced = (each for each in changed if all(contents[each]) and all(map(_is_a_word, contents[each])))
    known = ((each, evidence(*each.words, lexicon, 1)) for each in replaced)
    return [(each, facts) for each, facts in known if marks(facts) == 1] or None


def _is_a_word(content: str) -> bool:
    return len(content) <= _LONGEST_WORD or content.isascii()


def _weighed(difference: Difference, known: WordRelation, vectors: dict[str, np.ndarray]) -> Replaced:
    word, other = difference.words
    if word and other:
        known = known._replace(distance=float(np.clip(1 - vectors[word] @ vectors[other], 0, 1)))
    log_odds, reason = weighed(known)
    is_added = not (word and other)
    is_for_grammar = not is_added and bool(_content(word)) != bool(_content(other))
    if is_added and not (known.negation or known.grammar or known.other_roles):
        reason = "an added word"
    is_marked = max(marks(known), known.negation)
    return Replaced(
        difference, Cues(1, log_odds, known.distance, is_marked, is_added, is_for_grammar), reason
    )
