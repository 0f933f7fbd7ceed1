"""An FAQ index, its log and `duplicates` as they grow, from LCQMC's texts."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.measuring import Setup, in_turns, letdgl, report, seconds_of
from benchmarks.sheets import Case
from letdgl.tables.formats.writing import write_table
from letdgl.tables.pairs import read_pairs

if TYPE_CHECKING:
    from letdgl import Faq

SMALL, LARGE = 5000, 50_000
_LOGS = (10_000, 100_000)
_QUERIES = 200


def faq_index(setup: Setup, count: int) -> Path:
    """A match of LCQMC train is an entry of two wordings. Built once, and kept."""
    index = setup.work / f"index-{count}"
    if not index.exists():
        letdgl("faq", "build", _sheet(setup, count), "--out", index)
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
    built = letdgl("faq", "build", _sheet(setup, LARGE), "--out", index)
    report(f"minutes to build {LARGE:,} wordings", built.seconds / 60, at_most=5)
    report("its GB", built.megabytes / 1024, at_most=3)

    from letdgl import Faq

    faqs = {f"{count:,} wordings": Faq.load(faq_index(setup, count)) for count in (SMALL, LARGE)}
    small, large = _question_times(faqs, [pair.a for pair in read_pairs(setup.lcqmc("dev")).pairs])
    report("a query's time at ten times the wordings", large / small, at_most=2)

    def edit(number: int) -> None:
        faq = faqs[f"{LARGE:,} wordings"]
        for row in range(5 * number, 5 * number + 5):
            faq.remove(f"answer {row}")
            faq.add(f"第{row}个新问题", f"new answer {row}")
        faq.save()
        faq.ask("怎么退款")

    (seconds,) = in_turns(
        {"an edit of ten rows, saved": lambda n: seconds_of(lambda: edit(n))}, setup.rounds, "s"
    ).values()
    report("a full build's time / that edit's", built.seconds / seconds, at_least=50)


def measure_log(setup: Setup) -> None:
    """The shop's first wordings, with a log that LCQMC's texts fill up."""
    case = Case("Shop", setup.data / "faq", has_one_wording=True)
    write_table(sheet := setup.work / "first.tsv", ["question", "answer"], case.sheet.to_numpy().tolist())
    others = (text for pair in read_pairs(setup.lcqmc("train")).pairs for text in pair[:2])
    messages, built = list(dict.fromkeys(chain(case.log["query"], others))), {}
    for count in _LOGS:
        shutil.rmtree(index := setup.work / f"logged-{count}", ignore_errors=True)
        write_table(log := setup.work / "log.tsv", ["message"], ([text] for text in messages[:count]))
        built[count] = letdgl("faq", "build", sheet, "--log", log, "--out", index)
    small, large = built.values()
    report(f"minutes to build with {count:,} messages", large.seconds / 60, at_most=20)
    report("its GB", large.megabytes / 1024, at_most=4)
    report("time at ten times the messages", large.seconds / small.seconds, at_most=13)
    report("seconds of faq review", letdgl("faq", "review", index).seconds, at_most=10)

    from letdgl import Faq

    faqs = {"without a log": case.built(setup.work), "with it": Faq.load(index)}
    without, with_it = _question_times(faqs, case.queries["query"].tolist())
    report("a question's time with the log", with_it / without, at_most=1.5)

    def decide() -> None:
        with faqs["with it"].editing() as faq:
            faq.learn([(messages[0], None)])

    report("seconds of a decision, saved", seconds_of(decide), at_most=2)


def _question_times(faqs: Mapping[str, "Faq"], queries: Sequence[str]) -> Iterable[float]:
    sides = {
        name: lambda n, faq=faq: 1000 * seconds_of(lambda: faq.ask(queries[n])) for name, faq in faqs.items()
    }
    return in_turns(sides, _QUERIES, "ms").values()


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
