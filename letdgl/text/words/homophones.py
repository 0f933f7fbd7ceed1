"""Slips of the keyboard: a homophone of a known word, or its pinyin, typed in its place."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product

from letdgl.text.editing import Edit
from letdgl.text.words.classes import SURNAMES
from letdgl.text.words.dictionary import likeliest_cut, log_probability, look_up, sounds, words_over
from letdgl.text.words.values import values

_LATIN = re.compile("(?<![a-z0-9])[a-z]+(?:[ '][a-z]+)*(?![a-z0-9])")
_LONGEST_WORD = 6
_MOST_SPELLINGS = 8
_LONGEST_SPELLING = 6 * _LONGEST_WORD
_LONGEST_STRETCH = 80
_CONTEXT = 3
_EDGE = "\n"
_FREQUENCY_OF_A_KNOWN_WORD = 300
"""Someone has used it in this very field, however rare the dictionary finds it."""
_FREQUENCY_OF_A_FREE_VERB = 3000
_GAIN_IN_PLACE, _GAIN_ELSEWHERE = 1.5, 5.0
"""How much likelier the text must become, as a logarithm."""
_FUNCTION_WORDS = frozenset("的地得是了着过吗嘛么吧呢啊呀哦不没有也都已就再在还又给我你这那个要能可会和")
# These sound alike, and either makes sense wherever the other does.
_RIVALS = ("买卖", "收售受授", "他她它", "时市室式", "男南", "进近禁", "到倒", "涨账")


class Homophones:
    """Finds the slips for some known words. Of known words that sound alike, the commonest is meant."""

    def __init__(self, words: Iterable[str], texts: Iterable[str] = ()) -> None:
        """The `texts` that hold the words show what makes sense, and the neighbours of each word."""
        self._known = set(words)
        framed = (f"{_EDGE}{text}{_EDGE}" for text in texts)
        self._bigrams = {text[i : i + 2] for text in framed for i in range(len(text) - 1)}
        self._by_sounds: dict[tuple[str, ...], str] = {}
        self._by_pinyin: dict[str, str] = {}
        for word in sorted(self._known, key=lambda word: (-look_up(word).frequency, word)):
            if len(word) <= _LONGEST_WORD:
                for spelling in islice(product(*map(sounds, word)), _MOST_SPELLINGS):
                    self._by_sounds.setdefault(spelling, word)
                    self._by_pinyin.setdefault("".join(spelling), word)
        self._beginnings = {each[:length] for each in self._by_sounds for length in range(1, len(each) + 1)}

    def slips(self, normalised: str) -> list[Edit]:
        """Gives the edits that mend the text's slips, in order. A real word, as 眼镜 for 眼睛, stays."""
        found = list(self._homophones(normalised))
        for run in _LATIN.finditer(normalised):
            found += self._pinyin(normalised, *run.span())
        return sorted(found)

    def _homophones(self, text: str) -> Iterator[Edit]:
        done = 0
        for start in range(len(text)):
            if start >= done:
                for slip in reversed(list(self._sounding_alike(text, start))):
                    if text[start : slip.end] == slip.word:
                        break
                    if self._is_slip(text, slip):
                        done = slip.end
                        yield slip
                        break

    def _sounding_alike(self, text: str, start: int) -> Iterator[Edit]:
        """Yields the known words that sound so, shortest first. One character is too little to tell."""
        spellings: list[tuple[str, ...]] = [()]
        for end in range(start + 1, len(text) + 1):
            longer = ((*each, sound) for each in spellings for sound in sounds(text[end - 1]))
            spellings = [each for each in longer if each in self._beginnings]
            if not spellings:
                return
            if end - start > 1:
                yield from (Edit(start, end, self._by_sounds[s]) for s in spellings if s in self._by_sounds)

    def _is_slip(self, text: str, slip: Edit) -> bool:
        start, end, word = slip
        typed = text[start:end]
        if typed in self._known or makes_sense(typed, word):
            return False
        changed = [(ours, theirs) for ours, theirs in zip(typed, word, strict=True) if ours != theirs]
        if any(ours in group and theirs in group for ours, theirs in changed for group in _RIVALS):
            return False
        if _is_personal_name(word) and typed[0] in SURNAMES:
            return False
        if (values(typed) and values(word)) or all(
            typed[i : i + 2] in self._bigrams for i in range(len(typed) - 1)
        ):
            return False
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        frequency = max(look_up(word).frequency, _FREQUENCY_OF_A_KNOWN_WORD)
        as_meant = likeliest_cut(before)[0] + log_probability(frequency) + likeliest_cut(after)[0]
        gain = as_meant - likeliest_cut(before + typed + after)[0]
        cut = words_over(text, start, end)
        if cut[0][0] < start or end < cut[-1][1]:
            return gain > _GAIN_ELSEWHERE and len(changed) == 1 and self._is_in_place(before, word, after)
        # Counts of single words cannot tell that 好吗 and 没到 make sense.
        if not _FUNCTION_WORDS.isdisjoint(typed):
            return gain > _GAIN_ELSEWHERE and self._is_in_place(before, word, after)
        return gain > (_GAIN_IN_PLACE if self._is_in_place(before, word, after) else _GAIN_ELSEWHERE)

    def _is_in_place(self, before: str, word: str, after: str) -> bool:
        """Tells whether the known texts have the word's ends beside these neighbours."""
        return {(before[-1:] or _EDGE) + word[0], word[-1] + (after[:1] or _EDGE)} <= self._bigrams

    def _pinyin(self, text: str, start: int, end: int) -> Iterator[Edit]:
        """Gives the longest stretches of whole Latin words that spell known words, two characters or more."""
        pieces = [
            (p + start, q + start) for p, q in (m.span() for m in re.finditer("[a-z]+", text[start:end]))
        ]
        done, ends = start, {last for _, last in pieces}
        for first, _ in pieces:
            if first < done:
                continue
            ways = self._spelt_from(text, first, min(end, first + _LONGEST_STRETCH))
            for last in sorted(ends.intersection(ways), reverse=True):
                slips = ways[last]
                if sum(len(slip.word) for slip in slips) > 1 and text[first:last] not in self._known:
                    done = last
                    yield from slips
                    break

    def _spelt_from(self, text: str, first: int, end: int) -> dict[int, list[Edit]]:
        """Gives, for each position that known words reach from `first`, the fewest that do."""
        ways: dict[int, list[Edit]] = {first: []}
        for position in range(first, end):
            if position not in ways:
                continue
            start = position + (not text[position].isalpha())
            for stop in range(start + 2, min(start + _LONGEST_SPELLING, end) + 1):
                word = self._by_pinyin.get(text[start:stop].replace(" ", "").replace("'", ""))
                is_shorter = stop not in ways or len(ways[stop]) > len(ways[position]) + 1
                if word and text[stop - 1].isalpha() and is_shorter:
                    ways[stop] = [*ways[position], Edit(start, stop, word)]
        return ways


def makes_sense(typed: str, word: str) -> bool:
    """Tells whether it is a word, begins with one as 冀州区 does, or is a verb and its object as 治癌 is."""
    verb = look_up(typed[0])
    if typed[1:] == word[1:] and verb.tag == "v" and verb.frequency >= _FREQUENCY_OF_A_FREE_VERB:
        return True
    return any(look_up(typed[:n]).frequency for n in range(2, len(typed) + 1) if typed[n:] == word[n:])


def _is_personal_name(word: str) -> bool:
    return word[0] in SURNAMES and len(word) <= 3 and look_up(word).tag in ("", "nr", "nrfg")
