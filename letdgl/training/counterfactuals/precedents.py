"""How the corpus itself labels each kind of edit. To some tasks, another city or number is the same."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from letdgl.cache.corpus import Corpus
from letdgl.graph.recipe import Recipe
from letdgl.text.words.differences import differing, shared_beginning
from letdgl.text.words.values import exact_key, values
from letdgl.training.counterfactuals.exchanges import Exchanger
from letdgl.training.counterfactuals.texts import Text
from letdgl.training.counterfactuals.vocabulary import CorpusVocabulary

log = logging.getLogger(__name__)

_LEAST_PRECEDENTS = 10
_EXCHANGES = ("roles", "route", "comparison")


def accepted_kinds(
    corpus: Corpus, texts: Sequence[Text], recipe: Recipe, vocabulary: CorpusVocabulary, exchanger: Exchanger
) -> set[str]:
    """Gives the kinds of non-match that the corpus has often enough, and mostly labels as matches."""
    if not all(cache.task.tells_matches for cache in corpus.places()[0]):
        return set()
    by_form = {text.normalised: text for text in texts}
    labels: dict[str, list[int]] = defaultdict(list)
    for pair in corpus.pairs():
        a, b = (by_form.get(recipe.normalise(typed)) for typed in pair[:2])
        if a and b and pair.label is not None:
            for kind in _kinds(a, b, vocabulary, exchanger) or _kinds(b, a, vocabulary, exchanger):
                labels[kind].append(pair.label)
    accepted = set()
    for kind, own in labels.items():
        if len(own) >= _LEAST_PRECEDENTS and 2 * sum(own) > len(own):
            log.info(
                "The corpus accepts %d of its %d pairs of the kind %s, so none are made.",
                sum(own),
                len(own),
                kind,
            )
            accepted.add(kind)
    return accepted


def _kinds(text: Text, other: Text, vocabulary: CorpusVocabulary, exchanger: Exchanger) -> Sequence[str]:
    """Names the edit that turns one text into the other, if there is one."""
    ours, theirs = text.normalised, other.normalised
    if sorted(ours) == sorted(theirs):
        return _EXCHANGES if any(each.b == other.typed for each in exchanger.roles(text)) else ()
    if _has_another_number(ours, theirs):
        return ["number"]
    for word in text.words:
        before, after = ours[: word.start], ours[word.end :]
        if theirs.startswith(before) and theirs.endswith(after):
            new = theirs[len(before) : len(theirs) - len(after)]
            candidates = {
                "contrary": vocabulary.contraries(word.form),
                "name": vocabulary.names(word.form),
                "negation": vocabulary.negations(word.form),
                "other word": vocabulary.rivals(text, word),
            }
            if found := [kind for kind, words in candidates.items() if new in words]:
                return found[:1]
    return ()


def _has_another_number(ours: str, theirs: str) -> bool:
    """Tells whether all that differs lies inside one value of each text."""
    at = shared_beginning(ours, theirs)
    return all(
        any(start <= at and at + len(changed) <= end for start, end, _ in values(text))
        for text, changed in zip((ours, theirs), differing(ours, theirs), strict=True)
    ) and exact_key(ours) != exact_key(theirs)
