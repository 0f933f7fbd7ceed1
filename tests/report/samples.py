"""Views and results whose every value is known."""

from pathlib import Path

import numpy as np

from letdgl.evaluation.comparisons import Comparison
from letdgl.evaluation.runs import Evaluation
from letdgl.graph.views import PairView, TextView, TokenView, WordView
from letdgl.models.explanation import Explanation, TextExplanation, TokenExplanation, WordExplanation

MARKUP = "</script><img/src='x'/onerror=alert(1)>\"'&amp;]]>[red]:smile:[/]{{7*7}}"
HOSTILE = MARKUP + "\x1b[2J\x00\x9b\u202e\ud800\uffff"
HOSTILE_SHOWN = MARKUP + r"\x1b[2J\x00\x9b\u202e\ud800\uffff"


def text_view(text, splits, senses=None):
    """`splits` has each segmenter's words, in order. A token is a character of some word."""
    sources = {}
    for segmenter, words in splits.items():
        end = 0
        for word in words:
            start = text.index(word, end)
            end = start + len(word)
            sources.setdefault((start, end), []).append(segmenter)
    spans = sorted(sources)
    read = sorted({position for span in spans for position in range(*span)})
    words = [
        WordView(
            text[start:end],
            start,
            end,
            sources[start, end],
            (senses or {}).get(text[start:end], []),
            list(range(read.index(start), read.index(end - 1) + 1)),
        )
        for start, end in spans
    ]
    edges = [
        (i, j) for i, u in enumerate(words) for j, w in enumerate(words) if u.tokens[-1] + 1 == w.tokens[0]
    ]
    return TextView(text, [TokenView(text[i], i, i + 1) for i in read], words, edges)


HOTEL = text_view(
    "北京人和宾馆",
    {
        "jieba": ["北京人", "和", "宾馆"],
        "pkuseg": ["北京", "人和宾馆"],
        "thulac": ["北京", "人", "和", "宾馆"],
    },
    {"北京": [["地方", "国都"]], "和": [["功能词"], ["和谐", "关系"]]},
)
APPLE = text_view("苹果 4G", {"jieba": ["苹果", "4G"]}, {"苹果": [["电脑", "能"], ["水果"]]})
PAIR = PairView(7, 1, False, HOTEL, APPLE)
HOSTILE_TEXT = text_view("好" + HOSTILE, {"jieba": ["好", HOSTILE]}, {"好": [[HOSTILE], ["<b>"]]})
HOSTILE_PAIR = PairView(0, None, False, HOSTILE_TEXT, APPLE)


def _rising(n):
    return [2 * (i + 1) / (n * (n + 1)) for i in range(n)]


def explanation_of(a, b, score=0.8125):
    """Every set of weights rises as 1 : 2 : 3 …, and removing a word's nth sense costs n hundredths."""

    def explained(text, other):
        words = [
            WordExplanation(
                **vars(word),
                sense_weights=_rising(len(word.senses)),
                score_changes=[-0.01 * (n + 1) for n in range(len(word.senses))],
            )
            for word in text.words
        ]
        tokens = []
        for index, token in enumerate(text.tokens):
            own = [i for i, word in enumerate(words) if index in word.tokens]
            tokens.append(
                TokenExplanation(**vars(token), words=own, word_weights=_rising(len(own)), leans_on=own[-1])
            )
        return TextExplanation(
            text.text, tokens, words, text.edges, [_rising(len(other.tokens))] * len(tokens)
        )

    return Explanation(score, 0.6, score >= 0.6, False, explained(a, b), explained(b, a))


def evaluation_of(cache, labels, scores, run="ours", threshold=0.75):
    """As if of the cache's first pairs. The first half are short and uncovered, the rest long and covered."""
    is_late = np.arange(len(labels)) >= len(labels) / 2
    return Evaluation(
        Path(run), cache, threshold, np.array(labels), np.array(scores), 10 + 20 * is_late, 1.0 * is_late
    )


def compared_runs(cache, run="ours", other_run="theirs"):
    """Of eight pairs, we miss 2, 3 and 7. The other run misses 0, 1, 2 and 7."""
    labels = [1, 1, 1, 1, 0, 0, 0, 0]
    ours = evaluation_of(cache, labels, [0.9, 0.6, 0.4, 0.05, 0.1, 0.2, 0.3, 0.7], run, 0.55)
    theirs = evaluation_of(cache, labels, [0.45, 0.01, 0.4, 0.8, 0.1, 0.2, 0.3, 0.7], other_run, 0.5)
    return ours, Comparison(ours, theirs, "accuracy")
