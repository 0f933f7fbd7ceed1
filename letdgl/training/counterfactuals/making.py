"""Choosing a corpus's counterfactuals: so many of each kind, from as many texts as can be."""

import logging
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from letdgl.cache.corpus import Corpus
from letdgl.graph.recipe import Recipe
from letdgl.progress import progress
from letdgl.text.words.differences import differing
from letdgl.training.counterfactuals.exchanges import Exchanger
from letdgl.training.counterfactuals.precedents import accepted_kinds
from letdgl.training.counterfactuals.replacements import Replacer
from letdgl.training.counterfactuals.texts import EditedPair, Text, texts_of
from letdgl.training.counterfactuals.vocabulary import CorpusVocabulary

if TYPE_CHECKING:
    from letdgl.training.counterfactuals.fluency import Fluency

log = logging.getLogger(__name__)

VERSION = 5
"""Raise it when the pairs change, so that neither kept ones nor an experiment's runs are used again."""
_SHARES = (
    {
        "contrary": 0.25,
        "other word": 0.17,
        "name": 0.12,
        "number": 0.11,
        "negation": 0.03,
        "roles": 0.04,
        "route": 0.2,
        "comparison": 0.08,
    },
    {
        "slip": 0.29,
        "synonym": 0.14,
        "numeral": 0.02,
        "either way": 0.02,
        "sides": 0.14,
        "distance": 0.15,
        "mirrored": 0.24,
    },
)
"""Of the non-matches, and of the matches. Each kind is a method of `Replacer` or of `Exchanger`."""
_MOST_OF_A_TEXT = 4
_PAIRS_FOR_A_REPEAT = 150
_JUDGED_AT_A_TIME = 128
Item = TypeVar("Item")


class Counterfactual(NamedTuple):
    text_a: str
    text_b: str
    label: int
    kind: str


def counterfactuals(
    corpus: Corpus, recipe: Recipe, counts: Sequence[int], *, fluency: "Fluency | None", seed: int
) -> list[Counterfactual]:
    """Gives up to so many non-matches and matches. What one kind cannot yield, the others make up."""
    chance, texts = random.Random(seed), texts_of(corpus, recipe)
    vocabulary = CorpusVocabulary(texts, recipe.lexicon)
    joins_names = fluency is not None
    exchanger = Exchanger(vocabulary, chance, joins_names=joins_names)
    editors = Replacer(vocabulary, chance, joins_names=joins_names), exchanger
    accepted = accepted_kinds(corpus, texts, recipe, vocabulary, exchanger)
    # A pair that the corpus has itself keeps its own label.
    seen = {frozenset(pair) for table in corpus.tables() for pair in table.graphs.texts[table.members]}
    uses: Counter[tuple[str, str]] = Counter()
    most_uses = max(_MOST_OF_A_TEXT, sum(counts) // _PAIRS_FOR_A_REPEAT)

    def stream(kind: str, label: int) -> Iterator[Counterfactual]:
        if kind in accepted:
            return
        name = kind.replace(" ", "_")
        edit = next(getattr(editor, name) for editor in editors if hasattr(editor, name))
        candidates = _candidates(edit, chance.sample(texts, len(texts)), chance)
        varied = (each for each in candidates if uses[_change(each)] < most_uses)
        for each in _fluent(varied, fluency) if fluency else varied:
            if frozenset(each[:2]) not in seen and uses[_change(each)] < most_uses:
                seen.add(frozenset(each[:2]))
                uses[_change(each)] += 1
                advance(1)
                yield Counterfactual(each.a, each.b, label, kind)

    made: list[Counterfactual] = []
    with progress("Counterfactuals", sum(counts)) as advance:
        for label, (count, shares) in enumerate(zip(counts, _SHARES, strict=True)):
            streams = {kind: stream(kind, label) for kind in shares}
            own = [
                each for kind, share in shares.items() for each in islice(streams[kind], int(share * count))
            ]
            made += own + list(islice(_in_turns(streams.values()), count - len(own)))
    yields = Counter(each.kind for each in made)
    log.info("Made %s.", ", ".join(f"{yields[kind]} {kind}" for kind in chain(*_SHARES)))
    return made


def _candidates(
    edit: Callable[[Text], Iterable[EditedPair]], texts: Sequence[Text], chance: random.Random
) -> Iterator[EditedPair]:
    """Gives one of each text before a second of any."""
    later = []
    for text in texts:
        found = list(edit(text))
        found = chance.sample(found, min(len(found), _MOST_OF_A_TEXT))
        yield from found[:1]
        later.append(found[1:])
    yield from _in_turns(later)


def _change(candidate: EditedPair) -> tuple[str, str]:
    """The corpus's commonest words would make most of a kind, so each change is made only so often."""
    old, new = differing(candidate.a, candidate.b)
    return old or candidate.a, new


def _fluent(candidates: Iterator[EditedPair], fluency: "Fluency") -> Iterator[EditedPair]:
    while batch := list(islice(candidates, _JUDGED_AT_A_TIME)):
        doubted = [each for each in batch if each.new != (0, 0)]
        scores = fluency([each.b for each in doubted], [each.new for each in doubted]) if doubted else ()
        bad = {each for each, score in zip(doubted, scores, strict=True) if score < each.least_fluency}
        yield from (each for each in batch if each not in bad)


def _in_turns(streams: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (each for turn in zip_longest(*streams) for each in turn if each is not None)
