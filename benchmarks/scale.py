"""An FAQ index and `duplicates` as they grow, from LCQMC's texts."""

import shutil
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.measuring import Setup, in_turns, letdgl, report, seconds_of
from letdgl.tables.formats.writing import write_table
from letdgl.tables.pairs import read_pairs

SMALL, LARGE = 5000, 50_000
_QUERIES = 200


def faq_index(setup: Setup, count: int) -> Path:
    """A match of LCQMC train is an entry of two wordings. Built once, and kept."""
    index = setup.work / f"index-{count}"
    if not index.exists():
        letdgl("faq", "build", _sheet(setup, count), "--no-learn", "--lexicon", setup.lexicon, "--out", index)
    return index


def _sheet(setup: Setup, count: int) -> Path:
    answers: dict[str, str] = {}
    for pair in read_pairs(setup.lcqmc("train")).pairs:
        if pair.label and len(answers) < count and pair.a != pair.b and answers.keys().isdisjoint(pair[:2]):
            answers |= dict.fromkeys(pair[:2], f"answer {len(answers) // 2}")
    write_table(path := setup.work / f"faq-{count}.tsv", ["question", "answer"], answers.items())
    return path


def measure_faq(setup: Setup) -> None:
    index = setup.work / f"index-{LARGE}"
    shutil.rmtree(index, ignore_errors=True)
    built = letdgl(
        "faq", "build", _sheet(setup, LARGE), "--no-learn", "--lexicon", setup.lexicon, "--out", index
    )
    report(f"minutes to build {LARGE:,} wordings", built.seconds / 60, at_most=15)
    report("its GB", built.megabytes / 1024, at_most=4)

    from letdgl import Faq

    faqs = {f"{count:,} wordings": Faq.load(faq_index(setup, count)) for count in (SMALL, LARGE)}
    queries = iter([pair.a for pair in read_pairs(setup.lcqmc("dev")).pairs])
    sides = {
        name: lambda _, faq=faq: 1000 * seconds_of(lambda: faq.ask(next(queries)))
        for name, faq in faqs.items()
    }
    small, large = in_turns(sides, _QUERIES, "ms").values()
    report("a query's time at ten times the wordings", large / small, at_most=2)

    def edit(number: int) -> None:
        faq = faqs[f"{LARGE:,} wordings"]
        for row in range(5):
            faq.remove(f"answer {5 * number + row}")
            faq.add(next(queries), f"new answer {5 * number + row}")
        faq.save()
        faq.ask(next(queries))

    (seconds,) = in_turns(
        {"ten rows, saved": lambda n: seconds_of(lambda: edit(n))}, setup.rounds, "s"
    ).values()
    report("the build / that edit", built.seconds / seconds, at_least=100)


def measure_duplicates(setup: Setup) -> None:
    from letdgl import Matcher

    matcher, pairs = Matcher.load(setup.aligned), read_pairs(setup.lcqmc("test")).pairs
    texts = list(dict.fromkeys(text for pair in pairs for text in pair[:2]))
    found: list[list[int]] = []
    small = seconds_of(lambda: matcher.duplicates(texts[: len(texts) // 10]))
    large = seconds_of(lambda: found.extend(matcher.duplicates(texts)))
    print(f"  {len(texts):,} texts in {large:.0f} s, and a tenth of them in {small:.1f} s")
    report("time at ten times the texts", large / small, at_most=13)
    group_of = {texts[row]: number for number, group in enumerate(found) for row in group}
    matches = [pair[:2] for pair in pairs if pair.label and pair.a != pair.b]
    accepted = [
        pair
        for pair, score in zip(matches, matcher.predict(matches), strict=True)
        if score >= matcher.threshold
    ]
    together = np.mean([group_of.get(a, -1) == group_of.get(b, -2) for a, b in accepted])
    report("% of accepted matches in one group", 100 * float(together), at_least=95)
    within = [(texts[a], texts[b]) for group in found for a, b in combinations(group, 2)]
    sample = [within[row] for row in np.random.default_rng(0).permutation(len(within))[:3000]]
    report(
        "% of pairs within groups accepted",
        100 * float(np.mean(matcher.predict(sample) >= matcher.threshold)),
        at_least=90,
    )
