"""A user's own terms, which enter the lattice directly as one more source of words."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.tables.formats.lines import read_lines
from letdgl.text.normalise import Normalise

log = logging.getLogger(__name__)

MAX_TERM_CHARACTERS = 100
# A line is `term [frequency] [tag]`. After a Latin term, a tag without a frequency must be one of jieba's
# own, or the "max" of "Pro max" would be taken for one. HanLP lists several tags, each with its frequency.
_JIEBA_TAG = r"[a-z]|[abdmnrtv]g|a[dn]|v[dinq]|n[rstwz]|nrt|nrfg|mq|r[rz]|u[djlvz]|eng"
_ANY_TAG = r"[a-z_]+\d?|[A-Z_]+"
_LINE = re.compile(
    rf"(.+?)(?<!\s)(?:\s+\d+(?:\s+[A-Za-z][!-~]*)?|\s+(?:{_JIEBA_TAG})|(?<![!-~])(?:\s+(?:{_ANY_TAG})(?:\s+\d+)?)+)?"
)
_LATIN_PAIR = re.compile("[a-z]{2}|[0-9]{2}")


def read_user_terms(path: Path, normalise: Normalise) -> tuple[str, ...]:
    terms: set[str] = set()
    spaced = []
    for number, line in read_lines(path):
        match = _LINE.fullmatch(line.strip())
        if match is None:
            continue
        parts = normalise(match[1]).split()
        if len(match[1]) > MAX_TERM_CHARACTERS:
            raise LetdglError(
                f"{path}, line {number}: a term has at most {MAX_TERM_CHARACTERS} characters. "
                "--user-dict takes one term a line."
            )
        if len(parts) > 1:
            spaced.append(number)
        terms.update(parts)
    if spaced:
        lines = f"line {spaced[0]}" + f" and {len(spaced) - 1:,} more" * (len(spaced) > 1)
        log.warning("%s, %s: no word spans a space, so the parts are separate terms.", path, lines)
    if not terms:
        raise LetdglError(f"{path} holds no terms. --user-dict takes one term a line.")
    return tuple(sorted(terms))


class TermFinder:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = frozenset(terms)
        self._lengths = sorted({len(term) for term in self._terms})

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Gives every occurrence, overlapping ones too, except inside a run of letters or of digits."""
        for length in self._lengths:
            for start in range(len(text) - length + 1):
                end = start + length
                if text[start:end] in self._terms and not (_cuts_run(text, start) or _cuts_run(text, end)):
                    yield start, end

    def longest_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields the occurrences in order, without those that lie inside a longer one."""
        reached = 0
        for start, end in sorted(self.spans(text), key=lambda span: (span[0], -span[1])):
            if end > reached:
                reached = end
                yield start, end


def _cuts_run(text: str, position: int) -> bool:
    return position > 0 and _LATIN_PAIR.match(text, position - 1) is not None
