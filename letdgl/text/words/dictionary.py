"""What jieba's and pypinyin's tables say of a word: how common it is, its part of speech and its sounds.

The tables are read from the packages' files. Their own loaders would add over 200 MB to an FAQ's process.
"""

import importlib.util
import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from letdgl.errors import LetdglError

Span = tuple[int, int]

NAME_TAGS = ("nr", "nrt", "nrfg", "ns", "nt", "nz")

_LOG_TOTAL = math.log(60_101_967)  # the sum of jieba's counts
_LONGEST_WORD = 5
# pypinyin lists a character's usual reading first. The others are archaic, but for one for each of these.
_POLYPHONES = "行还长重乐都地得调传便差会觉朝藏曾弹省率系卡了着着么呗血薄模降校宿参称角壳剥露熟"
_LINES_OF_ONE_INITIAL = re.compile(r"(.).*\n(?:\1.*\n){0,500}")


class WordEntry(NamedTuple):
    frequency: int
    tag: str  # the part of speech, such as n, v, or nr for a person's name


_UNLISTED = WordEntry(0, "")


@lru_cache(2**15)
def look_up(word: str) -> WordEntry:
    """A word that the dictionary lacks has no frequency and no tag."""
    lines = _lines_by_initial().get(word[:1], "")
    start = -1 if " " in word else lines.find(f"\n{word} ")
    if start < 0:
        return _UNLISTED
    _, frequency, tag = lines[start + 1 : lines.index("\n", start + 1)].split()
    return WordEntry(int(frequency), tag)


def log_probability(frequency: float) -> float:
    return math.log(frequency) - _LOG_TOTAL


def likeliest_cut(text: str) -> tuple[float, list[Span]]:
    """Gives the likeliest way to read a short text as dictionary words, after its log-probability."""
    best = [(0.0, 0)]
    for end in range(1, len(text) + 1):
        options = []
        for start in range(max(end - _LONGEST_WORD, 0), end):
            if frequency := look_up(text[start:end]).frequency or int(end - start == 1):
                options.append((best[start][0] + log_probability(frequency), start))
        best.append(max(options))
    spans, end = [], len(text)
    while end:
        spans.append((best[end][1], end))
        end = best[end][1]
    return best[-1][0], spans[::-1]


def words_over(text: str, start: int, end: int) -> list[Span]:
    """Gives the dictionary words that a span's characters belong to, going by its near context."""
    offset = max(start - _LONGEST_WORD + 2, 0)
    _, spans = likeliest_cut(text[offset : end + _LONGEST_WORD - 2])
    return [(p + offset, q + offset) for p, q in spans if p + offset < end and start < q + offset]


def match_words(pattern: re.Pattern[str], text: str, start: int) -> re.Match[str] | None:
    """Matches at `start`, and gives up the end that begins another word, as 哈 does in 请问哈尔滨."""
    end = len(text)
    while (found := pattern.match(text, start, end)) and _is_straddled(text, found, found.end() - 1):
        end = found.end() - 1
    return found


def find_words(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Yields the matches that take no part of a neighbouring word, as 以及 would in 可以及时."""
    position = 0
    while first := pattern.search(text, position):
        found = match_words(pattern, text, first.start())
        if found and not _is_straddled(text, found, found.start()):
            yield found
            position = found.end()
        else:
            position = first.start() + 1


def _is_straddled(text: str, found: re.Match[str], position: int) -> bool:
    """Tells whether the word at `position` and the match overlap, with neither inside the other."""
    ((start, end),) = words_over(text, position, position + 1)
    return start < found.start() < end < found.end() or found.start() < start < found.end() < end


@lru_cache(2**14)
def sounds(character: str) -> tuple[str, ...]:
    """Gives a character's pinyin as people type it, without tones."""
    toned = unicodedata.normalize("NFD", _pinyin().get(str(ord(character)), "")).replace("u\u0308", "v")
    plain = toned.encode("ascii", "ignore").decode()
    return tuple(dict.fromkeys(filter(None, plain.split(","))))[: 1 + _POLYPHONES.count(character)]


def sound_alike(word: str, other: str) -> bool:
    return len(word) == len(other) and all(
        ours == theirs or not set(sounds(ours)).isdisjoint(sounds(theirs))
        for ours, theirs in zip(word, other, strict=True)
    )


@cache
def _lines_by_initial() -> dict[str, str]:
    lines: dict[str, str] = defaultdict(lambda: "\n")
    for found in _LINES_OF_ONE_INITIAL.finditer(_packaged("jieba", "dict.txt") + "\n"):
        lines[found[1]] += found[0]
    return dict(lines)


@cache
def _pinyin() -> dict[str, str]:
    return json.loads(_packaged("pypinyin", "pinyin_dict.json"))


def _packaged(package: str, name: str) -> str:
    spec = importlib.util.find_spec(package)
    path = Path(spec.origin).with_name(name) if spec and spec.origin else None
    if path is None or not path.is_file():
        raise LetdglError(f"Cannot read {package}'s {name}. Run `pip install --force-reinstall {package}`.")
    return path.read_text(encoding="utf-8")
