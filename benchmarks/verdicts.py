"""python -m benchmarks.verdicts DATA BANK WORK: fit the verdicts' constants, each sheet left out too."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.measuring import markdown
from benchmarks.sheets import Case, cases, is_safe, read
from letdgl_faq.encoding.texts import TextEncoder
from letdgl_faq.index.open_index import Index
from letdgl_faq.results import SUGGESTIONS
from letdgl_faq.scoring.confidence import SUGGESTING_THRESHOLD, EntryFeatures, Regression
from letdgl_faq.scoring.ranking import rank
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.words.shared_words import WordComparison
from letdgl_faq.scoring.words.word_check import RULES
from letdgl_faq.store.contents import Contents

_FEATURES = list(EntryFeatures._fields)
_WEIGHTS = {"whole": 1, "with a log": 0.3, "small": 0.3}
_SMALL_SIZES, _DRAWS = (3, 10), 10
_PENALTIES, _MARGIN = [step / 4 for step in range(80)], 1


class Trials(NamedTuple):
    case: Case
    kind: str
    """A key of `_WEIGHTS`."""
    queries: pd.DataFrame
    """A row a query: its best entry's features, and what is true of it."""


def small_sheets(case: Case, index: Index, size: int) -> pd.DataFrame:
    """Draws of a few entries, each with their queries and half as many that they do not cover."""
    state, queries, random, frames = index.snapshot, case.queries, np.random.default_rng(size), []
    for _ in range(_DRAWS):
        entries = [index.search.entries[at] for at in random.permutation(len(state.contents.entries))[:size]]
        is_covered = queries["answer"].isin([entry.answer for entry in entries])
        others = queries[~is_covered].sample(
            min(is_covered.sum() // 2 + 1, (~is_covered).sum()), random_state=random
        )
        asked = pd.concat([queries[is_covered], others.assign(answer="")])
        frames.append(asked_of(state.changed(contents=Contents().with_entries(entries)).search, asked))
    return pd.concat(frames, ignore_index=True)


def asked_of(index: SearchIndex, queries: pd.DataFrame) -> pd.DataFrame:
    readings = [
        index.encoder.mended(index.encoder.read(text), index.homophones).text for text in queries["query"]
    ]
    rankings = rank(
        index, list(map(index.encoder.encoded, readings, index.encoder.token_states(readings))), 1
    )
    best = [each.candidates[0] for each in rankings]
    frame = pd.DataFrame([each.features.regressors() for each in best], columns=_FEATURES, dtype=float)
    answers = [[index.entries[each.entry].answer for each in ranking.candidates] for ranking in rankings]
    frame["has_answer"] = (queries["answer"] != "").to_numpy()
    frame["is_right"] = [own == given[0] for own, given in zip(queries["answer"], answers, strict=True)]
    frame["is_among"] = [
        own in given[:SUGGESTIONS] for own, given in zip(queries["answer"], answers, strict=True)
    ]
    frame["is_exact"] = [each.is_exact for each in best]
    frame["is_turned_away"] = [each.is_not_covered for each in rankings]
    for name, rule in RULES.items():
        frame[name] = [rule(each.comparison, index.encoder.model.lexicon) is not None for each in best]
    return frame


def fitted(known: Sequence[Trials], target: str) -> Regression:
    """Each case counts as much as another, whatever its number of queries."""
    weights = [_WEIGHTS[each.kind] * 1000 / max(len(each.queries), 200) for each in known]
    frame = pd.concat(
        [each.queries.assign(weight=weight) for each, weight in zip(known, weights, strict=True)]
    )
    frame = frame[~frame["is_exact"]]
    model = LogisticRegression(C=30, max_iter=500).fit(frame[_FEATURES], frame[target], frame["weight"])
    return Regression(EntryFeatures(*model.coef_[0].round(2).tolist()), round(float(model.intercept_[0]), 2))


def penalty(known: Sequence[Trials], right: Regression, among: Regression) -> float:
    """Gives the least penalty on the graph at which every known case with a log is safe, and a margin."""
    logged = [each for each in known if each.kind == "with a log"]
    safe = (
        by
        for by in _PENALTIES
        if all(is_safe(*figures(judged(each, right.penalised(by), among))[1:3]) for each in logged)
    )
    return next(safe) + _MARGIN


def left_out(tried: Trials, found: Sequence[Trials]) -> pd.DataFrame:
    """Gives a case's verdicts when neither the fit nor the penalty has seen its sheet."""
    known = [each for each in found if each.case.folder != tried.case.folder]
    right, among = fitted(known, "is_right"), fitted(known, "is_among")
    return judged(tried, right.penalised(penalty(known, right, among)), among)


def judged(tried: Trials, right: Regression, among: Regression) -> pd.DataFrame:
    score, nearness = (
        expit(tried.queries[_FEATURES] @ np.array(each.weights) + each.bias) for each in (right, among)
    )
    return tried.queries.assign(is_sure=score >= Contents.threshold, is_near=nearness >= SUGGESTING_THRESHOLD)


def figures(frame: pd.DataFrame, rules: Sequence[str] = tuple(RULES)) -> tuple[float, ...]:
    """Gives answered, precision, wrong, the suggestions' precision, and helped."""
    is_open = ~frame["is_turned_away"]
    answered = (frame["is_exact"] | (frame["is_sure"] & ~frame[list(rules)].any(axis=1))) & is_open
    suggested = (frame["is_sure"] | frame["is_near"]) & ~answered & is_open
    helped = (answered & frame["is_right"]) | (suggested & frame["is_among"])
    shares = (
        answered,
        frame["is_right"][answered],
        answered & ~frame["is_right"],
        frame["is_among"][suggested],
    )
    return tuple(float(each.mean()) for each in (*shares, helped[frame["has_answer"]]))


def print_rules(queries: pd.DataFrame, pairs: Path, encoder: TextEncoder) -> None:
    """Counts what each rule alone holds back, of the sheets' sure answers and of pairs one edit apart."""
    table = read(pairs)
    texts = encoder.encode([*table["text_a"], *table["text_b"]], {})
    compared = [
        WordComparison(texts[a], texts[b], [texts[b]])
        for a, b in zip(table["text_a"], table["text_b"], strict=True)
    ]
    edits = pd.DataFrame(
        {name: [bool(rule(each, encoder.model.lexicon)) for each in compared] for name, rule in RULES.items()}
    ).assign(is_right=table["label"] == "1")
    sure = queries[queries["is_sure"] & ~queries["is_exact"] & ~queries["is_turned_away"]]
    parts = [
        frame[frame["is_right"] == is_right][list(RULES)]
        for frame in (sure, edits)
        for is_right in (False, True)
    ]
    rows = [[name, *(str((part[name] & (part.sum(axis=1) == 1)).sum()) for part in parts)] for name in RULES]
    rows.append(["All of them", *(f"{part.any(axis=1).sum()} of {len(part)}" for part in parts)])
    print(markdown([["Held back by", "Wrong answers", "Right answers", "Non-matches", "Matches"], *rows]))


def main(data: Path, bank: Path, work: Path) -> None:
    found = []
    for case in cases(data, bank):
        case.built(work)
        index = Index.load(work / "index")
        found.append(Trials(case, "whole", asked_of(index.search, case.queries)))
        found += [Trials(case, "small", small_sheets(case, index, size)) for size in _SMALL_SIZES]
        for _ in case.taught(work) if case.has_log else ():
            index = Index.load(work / "index", earlier=index)
            found.append(Trials(case, "with a log", asked_of(index.search, case.queries)))
    right, among = fitted(found, "is_right"), fitted(found, "is_among")
    print(f"FITTED_IS_RIGHT = {right}\nIS_AMONG_THE_BEST = {among}")
    print(f"GRAPH_PENALTY = {penalty(found, right, among)}\n")
    held_out = {each.case: left_out(each, found) for each in found if each.kind == "whole"}
    rows = {case.name: figures(frame) for case, frame in held_out.items()}
    rows["Mean"] = tuple(np.mean(list(rows.values()), axis=0))
    for name, is_full in (("One wording, together", False), ("Eight wordings, together", True)):
        own = [
            frame for case, frame in held_out.items() if case.sheet["answer"].duplicated().any() == is_full
        ]
        rows[name] = figures(pd.concat(own))
    for name, rounds in groupby(
        (each for each in found if each.kind == "with a log"), lambda each: each.case.name
    ):
        rows |= {
            f"{name}, with a log, round {n}": figures(left_out(each, found)) for n, each in enumerate(rounds)
        }
    header = ["Its sheet left out", "Answered", "Precision", "Wrong", "Suggestion precision", "Helped"]
    print(markdown([header, *([name, *(f"{100 * each:.1f}" for each in row)] for name, row in rows.items())]))
    print_rules(pd.concat(held_out.values()), data / "phenomena" / "dev.tsv", index.search.encoder)


if __name__ == "__main__":
    typer.run(main)
