"""What a cache's summary says, for the terminal and the page alike. Each count links to its pairs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from letdgl.cache.summary import Summary
from letdgl.cache.word_counts import WordFigures
from letdgl.graph import schema
from letdgl.inspection.changes import CacheChanges
from letdgl.inspection.findings import Findings
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import counted, percent, share
from letdgl.text.segmenters import source_bits

NEEDS_RECOUNT = (
    "This cache was built before the segmenters' figures were stored. --recount reads its shards for them."
)
_WORDS_IN_A_CELL = 12


class Link(NamedTuple):
    text: str
    view: str = ""  # the explorer's address for its pairs
    note: str = ""


Phrase = list[Link]


class SummarySection(NamedTuple):
    """A table of phrases. Without a header, each row is a name and its value."""

    title: str
    rows: list[list[Phrase]]
    header: tuple[str, ...] = ()
    note: str = ""


def view(**settings: object) -> str:
    return "#" + urlencode(settings or {"page": 1}, errors="replace")


def named(lines: dict[str, Phrase]) -> list[list[Phrase]]:
    return [[_said(name), value] for name, value in lines.items()]


def facts(summary: Summary, overlap: int | None = None) -> dict[str, Phrase]:
    pairs, words = summary.pairs, summary.nodes.get(schema.WORD, 0)
    labels = {"1": (summary.positives, "positive"), "0": (summary.negatives, "negative")}
    if not summary.positives + summary.negatives:  # classes or grades
        commonest = sorted(summary.labels, key=lambda name: -summary.labels[name])[:_WORDS_IN_A_CELL]
        labels = {name: (n, f"× {clip(name, 30)}") for name, n in summary.labels.items() if name in commonest}
    labels["none"] = summary.unlabelled, "unlabelled"

    def of_pairs(n: int, only: str, more: str = "") -> Phrase:
        return [Link(f"{counted(n, 'pair')} ({share(n, pairs)}){more}", view(only=only))]

    disputed = summary.disagreeing_texts
    rows = f", in {summary.rows_in_conflict:,} rows" if summary.rows_in_conflict else ""
    lines = {
        "Pairs": [Link(f"{pairs:,}", view())],
        "Labels": [
            Link(f"{n:,} {name} ({share(n, pairs)})", view(label=key))
            for key, (n, name) in labels.items()
            if n
        ],
        "Truncated": of_pairs(summary.truncated, "truncated"),
        "Duplicates": of_pairs(summary.duplicates, "duplicates"),
        "Conflicting labels": [Link(counted(summary.conflicts, "pair") + rows, view(only="conflicts"))],
        "Lexicon coverage": [
            Link(f"{share(summary.words_with_senses, words)} of words have a sense", view(sort="coverage")),
            Link(f"{share(summary.words_with_several_senses, words)} several", view(senses_per_word="2-")),
        ],
        "Segmenters disagree": [
            Link(
                f"on {counted(disputed, 'text')} ({share(disputed, 2 * pairs)})",
                view(only="disputed", sort="disagreement"),
            )
        ],
        "Nodes": [Link(f"{kind} {n:,}", view(sort="length")) for kind, n in summary.nodes.items()],
        "Edges": [Link(f"{kind} {n:,}", view(sort="length")) for kind, n in summary.edges.items()],
    }
    if found := summary.words:
        known = share(found.distinct_with_senses, found.distinct)
        lines["Distinct words"] = [
            Link(f"{found.distinct:,}, of which {known} have a sense", view(sort="coverage"))
        ]
    if summary.shared_characters_accuracy is not None:
        guess = share(max(summary.positives, summary.negatives), pairs)
        told = f"predict {percent(summary.shared_characters_accuracy)} of labels; guessing gets {guess}"
        lines["Shared characters"] = [Link(told, view(sort="shared"))]
    if overlap is not None:
        lines["Overlap"] = of_pairs(overlap, "overlap", " also in the other cache")
    return lines


def word_sections(summary: Summary, most_words: int | None = None) -> Iterator[SummarySection]:
    found = summary.words
    if found and found.segmenters:
        yield _segmenters(found)
    if found and found.agreement:
        yield SummarySection("Where two segmenters differ", named(_differences(summary)))
    unknown = [
        Link(clip(word, 30), view(word=word), f"×{n:,} {_givers(found, word, n)}".strip())
        for word, n in summary.words_without_senses[:most_words]
    ]
    note = (
        "Those that most segmenters give come first. A letter is a source that gave half of the uses or more."
    )
    yield SummarySection(
        "Commonest words without senses", [[unknown or _said("none")]], note=note if found else NEEDS_RECOUNT
    )


def comparison_sections(findings: Findings) -> Iterator[SummarySection]:
    other, changes = findings.other, findings.changes
    if not other or not changes:
        return
    header = "", "here", "there"
    ours, theirs = findings.cache.manifest.recipe, other.cache.manifest.recipe
    rows = [
        [_said(part), _said(ours.get(part, "none")), _said(theirs.get(part, "none"))]
        for part in ours | theirs
        if ours.get(part) != theirs.get(part)
    ]
    note = f"“There” is {other.cache.folder}. " + (
        "These parts differ." if rows else "The recipes are the same."
    )
    yield SummarySection("Recipes compared", rows, header, note)
    here, there = _all_facts(findings.summary), _all_facts(other.summary)
    rows = [
        [_said(name), here.get(name, []), [Link(each.text) for each in there.get(name, [])]]
        for name in here | there
    ]
    yield SummarySection("Figures compared", rows, header)
    yield from _changes(changes)


def _all_facts(summary: Summary) -> dict[str, Phrase]:
    return facts(summary) | {f"{two} differ on": texts for two, texts in _differences(summary).items()}


def _differences(summary: Summary) -> dict[str, Phrase]:
    n_texts, lines = 2 * summary.pairs, {}
    for each in summary.words.agreement if summary.words else ():
        n, address = n_texts - each.texts, view(differ=",".join(each.segmenters))
        lines[" and ".join(each.segmenters)] = [Link(f"{counted(n, 'text')} ({share(n, n_texts)})", address)]
    return lines


def _changes(changes: CacheChanges) -> Iterator[SummarySection]:
    def of_texts(n: int) -> Phrase:
        return [Link(f"{n:,} ({share(n, changes.texts_in_both)})", view(only="changed"))]

    lines = {"Distinct texts": _said(f"{changes.texts_in_both:,}")}
    if changes.texts_in_both:
        lines |= {
            "With other words": of_texts(changes.texts_with_other_words),
            "With other senses": of_texts(changes.texts_with_other_senses),
            "Words only here": _words(changes.words_only_here, "word", only="changed"),
            "Words only there": _words(changes.words_only_there, "find", only="changed"),
        }
    yield SummarySection("Texts in both", named(lines))
    if changes.senses:
        rows = [
            [_words([(word, uses)], "word"), _senses(only_here), _senses(only_there)]
            for word, uses, only_here, only_there in changes.senses
        ]
        yield SummarySection("Commonest words with other senses", rows, ("word", "only here", "only there"))


def _segmenters(found: WordFigures) -> SummarySection:
    rows = [
        [
            _said(name),
            [Link(f"{each.words:,}", view())],
            [Link(share(each.words_with_senses, each.words), view(sort="coverage"))],
            [Link(f"{each.words_of_its_own:,}", view(segmenter=name))],
            _words(each.commonest_of_its_own[:_WORDS_IN_A_CELL], "word", segmenter=name),
        ][: 5 if found.agreement else 3]
        for name, each in found.segmenters.items()
    ]
    header = "", "words", "with a sense", "only it gives", "the commonest of those"
    return SummarySection("Segmenters", rows, header[: len(rows[0])])


def _givers(found: WordFigures | None, word: str, n_uses: int) -> str:
    counts = found.given_by.get(word, {}) if found else {}
    least = min(n_uses / 2, max(counts.values(), default=0))
    return "".join(
        name[0].upper() for name in source_bits(counts) if name in counts and counts[name] >= least
    )


def _words(counts: Iterable[tuple[str, int]], key: str, **settings: str) -> Phrase:
    links = [Link(clip(word, 30), view(**{key: word}, **settings), f"×{n:,}") for word, n in counts]
    return links or _said("none")


def _senses(senses: Iterable[Iterable[str]]) -> Phrase:
    return [Link("{" + ",".join(sememes) + "}") for sememes in senses]


def _said(text: str) -> Phrase:
    return [Link(text)]
