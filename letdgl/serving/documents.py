"""Finds the question inside a document, since platforms send a whole row of an FAQ as one text.

The model tells whether two short texts mean the same, so a question with its answer matches nothing.
"""

import re
from collections import Counter
from typing import NamedTuple

from letdgl.tables.formats import column_names as names
from letdgl.text.words.dictionary import likeliest_cut

_LONGEST_QUESTION = 120
_MOST_QUESTIONS = 8
_FIRST_LINES = 3
_SHORTEST_ANSWER = 2
_LONGEST_WORD = 6
_GUESS_WEIGHT = 0.9
"""A guessed end may cut a question short, so it yields to a question that is known to be whole."""
_SHARE_OF_A_POOR_GUESS = 0.15
_INNER_WEIGHT, _SHORTEST_INNER_QUESTION = 0.7, 4
"""For the query inside a line: another column may come before it, or words that change its sense."""

_QUOTED_NAME = re.compile(r'(?:^\{?|(?<=[";,]))\s*"([^"\n]{1,40})"\s*[:：]\s*')
_BARE_NAME = re.compile(r'(?:^|[;；\n])[ \t]*([^\W\d][^:：;；,，。?？!！"\n]{0,39})[:：]\s*')
_BETWEEN_WORDINGS = re.compile(r"\n|\|\|?|##")
_ID = re.compile(r"[\W\d_]*|[A-Za-z]{1,4}[-_]?\d+|[0-9a-f-]{24,36}")
_LEADING_ID = re.compile(r"(?:[A-Za-z]{1,4}[-_]?)?\d+[.、)）\s]*")
_UP_TO_A_QUESTION_MARK = re.compile(r"\w*[?？]+")
_SENTENCE_END = re.compile(r"[?？。!！]+|[吗嗎呢](?![?？。!！])")


class LikelyQuestion(NamedTuple):
    text: str
    weight: float = 1.0

    def weighed(self, score: float) -> float:
        """Some opening of any text is a little like the query, so a guess counts less the lower it scores."""
        if self.weight == 1:
            return score
        return self.weight * score * (_SHARE_OF_A_POOR_GUESS + (1 - _SHARE_OF_A_POOR_GUESS) * score)


def likely_questions(document: str, query: str) -> list[LikelyQuestion]:
    """The texts that may be the document's question. Its score is the best that they give."""
    document = document.strip()
    fields = _fields(document)
    if questions := _named_questions(fields):
        return list(map(LikelyQuestion, _most_like(query, questions)))
    if len(fields) > 1:
        parts = [value for name, value in fields if not names.has_name(name, names.ANSWER)]
    else:
        parts = document.splitlines()
    worded = [part for part in map(str.strip, parts) if not _ID.fullmatch(part)]
    found = [LikelyQuestion(document)]
    if len(fields) > 1:
        found += map(LikelyQuestion, worded[:_FIRST_LINES])
    elif worded:
        found += map(LikelyQuestion, (worded[:-1] or worded)[:_FIRST_LINES])  # the last line is the answer's
        found += _guesses(worded[0], query.strip())
    return found


def _fields(document: str) -> list[tuple[str, str]]:
    """Of `"name":"value";"name":"value"` and of `name: value;name: value`, in which nothing is escaped."""
    for pattern, around in ((_QUOTED_NAME, '";,}'), (_BARE_NAME, "")):
        before, *parts = pattern.split(document)
        if parts and not before:
            return [
                (name, value.strip().strip(around))
                for name, value in zip(parts[::2], parts[1::2], strict=True)
            ]
    return []


def _named_questions(fields: list[tuple[str, str]]) -> list[str]:
    """Those under the best name that a sheet's question may have, and its further wordings."""
    further = (names.SIMILAR, names.NUMBERED_QUESTION)
    best = next((each for each in names.ENTRY_TEXTS if any(_names(name, each) for name, _ in fields)), None)
    cells = [value for name, value in fields if _names(name, *further) or (best and _names(name, best))]
    if len(fields) == 1:  # its answer may follow on the next line, with no name
        cells = [cell.partition("\n")[0] for cell in cells]
    return [text for cell in cells for text in map(str.strip, _BETWEEN_WORDINGS.split(cell)) if text]


def _names(name: str, *patterns: re.Pattern[str]) -> bool:
    """`content` is a question in a bare list, but an answer in a row."""
    return names.has_name(name, *patterns) and not names.has_name(name, names.ANSWER, names.ANSWER_LIKE)


def _most_like(query: str, questions: list[str]) -> list[str]:
    asked = set(query)
    by_overlap = sorted(
        dict.fromkeys(questions), key=lambda text: -len(asked & set(text)) / len(asked | set(text))
    )
    return by_overlap[:_MOST_QUESTIONS]


def _guesses(line: str, query: str) -> list[LikelyQuestion]:
    """What the question may be, in a line where its answer follows it with nothing between them."""
    if line.endswith(("?", "？")):
        return []
    last_end = min(len(line) - _SHORTEST_ANSWER, _LONGEST_QUESTION)
    line = line[: _LONGEST_QUESTION + _LONGEST_WORD]
    number = _LEADING_ID.match(line)
    starts = {0, number.end()} if number else {0}
    spans = [(max(starts), found.end()) for found in _SENTENCE_END.finditer(line, max(starts))][:2]
    for start in starts:
        end = start + _best_end(line[start:], query)
        if mark := _UP_TO_A_QUESTION_MARK.match(line, end):
            end = mark.end()
        elif line[start:end] != query:
            end = next(
                (stop for _, stop in likeliest_cut(line[: end + _LONGEST_WORD])[1] if stop >= end), end
            )
        spans.append((start, end))
    guesses = [
        LikelyQuestion(line[start:end], _GUESS_WEIGHT) for start, end in spans if start < end <= last_end
    ]
    if len(query) >= _SHORTEST_INNER_QUESTION and line.find(query, 0, max(last_end, 0)) > 0:
        guesses.append(LikelyQuestion(query, _INNER_WEIGHT))
    return guesses


def _best_end(line: str, query: str) -> int:
    """The length of the opening whose characters overlap most with the query's."""
    unmatched, n_shared, best, best_end = Counter(query), 0, 0.0, 0
    for end, character in enumerate(line, 1):
        if unmatched[character] > 0:
            unmatched[character] -= 1
            n_shared += 1
            if (overlap := n_shared / (end + len(query))) > best:
                best, best_end = overlap, end
    return best_end
