"""From a query's ranking to one of the three verdicts, and its cause."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import expit

from letdgl_faq.results import ANSWER, MOST_BRANCHES, NONE, SUGGEST, SUGGESTIONS, Verdict
from letdgl_faq.scoring.confidence import IS_AMONG_THE_BEST, SUGGESTING_THRESHOLD
from letdgl_faq.scoring.ranking import Candidate, Ranking
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.words.word_check import Mismatch, mismatch

CAUSES = {
    "exact": "The FAQ has this very question.",
    "sure": "One entry fits much better than any other.",
    "differs": "The query has {query} where the entry has {entry}.",
    "added": "The query has {query}, and the entry does not.",
    "missing": "The entry has {entry}, and the query does not.",
    "several": "The message holds more than one question.",
    "shared": "More than one entry has this very question.",
    "cut": "The message is too long to be read whole.",
    "unsure": "No entry fits well enough to be sure.",
    "empty": "The entry that fits has no answer yet.",
    "not_covered": "Messages like this one were marked as not covered.",
    "far": "No entry is close.",
    "greeting": "The message is a greeting.",
    "thanks": "The message says thanks.",
    "hand_off": "The message asks for a person.",
    "no_text": "The message has no letter or digit.",
}
_BELOW_THE_THRESHOLD = 0.05
_LEAST_SHARE_OF_THE_BEST = 0.2
_QUESTION_OF_ITS_OWN = 0.35
"""A part of a message counts as a question of its own if its best entry scores this much."""


class ScoredEntry(NamedTuple):
    ranking: Ranking
    candidate: Candidate
    difference: Mismatch | None = None
    doubt: float = 0.0  # the logit has lost this much because a check held the answer back

    @property
    def logit(self) -> float:
        return self.candidate.logit - self.doubt

    @property
    def score(self) -> float:
        return float(expit(self.logit))


class Judgement(NamedTuple):
    """A verdict, its key in `CAUSES`, the entries best first, and the positions of those to suggest."""

    verdict: Verdict
    cause: str
    results: list[ScoredEntry]
    suggested: Sequence[int] = ()


def judge(index: SearchIndex, rankings: Sequence[Ranking], threshold: float) -> list[Judgement]:
    return [_judgement(index, each, _mismatch(index, each, threshold), threshold) for each in rankings]


def _mismatch(index: SearchIndex, ranking: Ranking, threshold: float) -> Mismatch | None:
    """An entry that is more likely right than not is checked too, so that its reason names the word."""
    if not ranking.candidates or (best := ranking.candidates[0]).is_exact:
        return None
    is_due = expit(best.logit) >= min(threshold, 0.5)
    return mismatch(best.comparison, index.encoder.model.lexicon) if is_due else None


def judge_several(
    index: SearchIndex, whole: Judgement, parts: Sequence[Judgement], threshold: float
) -> Judgement:
    """Suggests an entry for each question of a message, if its `parts` ask for different entries."""
    leading = {
        part.results[0].candidate.entry: part.results[0]
        for part in parts
        if part.verdict != NONE and part.results[0].score >= _QUESTION_OF_ITS_OWN
    }
    if len(leading) < 2 or whole.cause in ("exact", "shared"):
        return whole
    others = [each for each in whole.results if each.candidate.entry not in leading]
    results = [_held_back(each, threshold) for each in (*leading.values(), *others)]
    # A later question often leaves out its subject, and then the whole message finds its entry.
    offered = leading.keys() | {whole.results[position].candidate.entry for position in whole.suggested}
    suggested = [at for at, each in enumerate(results[:SUGGESTIONS]) if each.candidate.entry in offered]
    return Judgement(SUGGEST, "several", results, suggested)


def _judgement(
    index: SearchIndex, ranking: Ranking, difference: Mismatch | None, threshold: float
) -> Judgement:
    results = [ScoredEntry(ranking, each) for each in ranking.candidates]
    if not results:
        return Judgement(NONE, "not_covered" if ranking.is_not_covered else "far", results)
    results[0] = best = results[0]._replace(difference=difference)
    cause = _obstacle(index, ranking, difference)
    is_sure = best.score >= threshold
    if is_sure and cause is None:
        return Judgement(ANSWER, "exact" if best.candidate.is_exact else "sure", results)
    results = [_held_back(each, threshold) for each in results]
    if cause in ("not_covered", "empty"):
        return Judgement(NONE, cause, results)
    is_near = is_sure or expit(IS_AMONG_THE_BEST.logit(best.candidate.features)) >= SUGGESTING_THRESHOLD
    least = _LEAST_SHARE_OF_THE_BEST * best.candidate.features.value
    n_shown = max(SUGGESTIONS, sum(each.is_exact for each in ranking.candidates[:MOST_BRANCHES]))
    suggested = [
        position
        for position, each in enumerate(ranking.candidates[:n_shown])
        if index.can_answer(each.entry)
        and not each.opposed
        and (each.is_exact or each.features.value >= least)
    ]
    if is_near and suggested:
        return Judgement(
            SUGGEST, cause if cause and (is_sure or difference) else "unsure", results, suggested
        )
    return Judgement(NONE, "far", results)


def _obstacle(index: SearchIndex, ranking: Ranking, difference: Mismatch | None) -> str | None:
    """Names what keeps the best entry from being the answer, whatever its score."""
    best, *others = ranking.candidates
    if ranking.is_not_covered:
        return "not_covered"
    if not index.can_answer(best.entry) and best.logit > 0:
        return "empty"
    if difference:
        return "differs" if all(difference) else "added" if difference.query else "missing"
    if best.is_exact:
        answer = index.entries[best.entry].answer
        is_shared = any(each.is_exact and index.entries[each.entry].answer != answer for each in others)
        return "shared" if is_shared else None
    if not index.can_answer(best.entry):
        return "unsure"
    return "cut" if ranking.query.is_cut or best.comparison.wording.is_cut else None


def _held_back(scored: ScoredEntry, threshold: float) -> ScoredEntry:
    """An entry that is not the answer scores below the threshold, and at most an even chance."""
    if scored.score < threshold:
        return scored
    most = math.log(max(min(threshold, 0.5), 1e-9) / (1 - min(threshold, 0.5))) - _BELOW_THE_THRESHOLD
    return scored._replace(doubt=scored.candidate.logit - most)
