"""Where two texts differ, in whole words."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from letdgl.text.lattice import SourcedSpan
from letdgl.text.segmenters import CHARS, USER, source_bit
from letdgl.text.words.dictionary import Span
from letdgl.text.words.values import Value, is_meaningful


class Wording(NamedTuple):
    """A text without its spaces and meaningless punctuation."""

    text: str
    positions: list[int]  # of each character, in the whole text
    cuts: set[int]  # where its words begin and end
    values: Sequence[Value]  # with their spans in the whole text

    def span(self, start: int, end: int) -> Span:
        """Gives a stretch's span in the whole text."""
        return (self.positions[start], self.positions[end - 1] + 1) if start < end else (0, 0)


class Difference(NamedTuple):
    words: tuple[str, str]  # one is empty where the other was only added
    spans: tuple[Span, Span]

    def unshared_spans(self) -> tuple[Span, Span]:
        """Without the beginning and the end that the words share, as 楼 in 三楼 and 五楼."""
        word, other = self.words
        head = shared_beginning(word, other)
        tail = len(word) - head - len(differing(word, other)[0])
        (start_a, end_a), (start_b, end_b) = self.spans
        return (start_a + head, end_a - tail), (start_b + head, end_b - tail)


def set_against(words: Sequence[str]) -> str:
    """Gives the two sides of a difference as they are shown."""
    return " ↔ ".join(word or "∅" for word in words)


def in_one_cell(found: Sequence[Difference]) -> str:
    return "; ".join(set_against(each.words) for each in found)


def wording(text: str, words: Sequence[SourcedSpan], values: Sequence[Value]) -> Wording:
    """A word ends where any segmenter ends one, and never inside a value or a word of the user's."""
    whole = [value[:2] for value in values]
    in_values = {position for span in whole for position in range(*span)}
    positions = [i for i, each in enumerate(text) if is_meaningful(each) or i in in_values]
    whole += [(start, end) for start, end, sources in words if sources & source_bit(USER)]
    ends = {end for _, end, sources in words if sources != source_bit(CHARS)} or {end for _, end, _ in words}
    ends = ends.union(*whole).difference(*(range(start + 1, end) for start, end in whole))
    cuts = {i + 1 for i, position in enumerate(positions) if position + 1 in ends}
    return Wording("".join([text[i] for i in positions]), positions, cuts | {0, len(positions)}, values)


def differences(a: Wording, b: Wording) -> list[Difference]:
    """Finds the stretches of whole words in which two texts differ, in order."""
    if a.text > b.text:  # so that ties break alike in either order
        return [Difference(words[::-1], spans[::-1]) for words, spans in differences(b, a)]
    found, done_a, done_b = [], 0, 0
    for i, j, size in SequenceMatcher(None, a.text, b.text, autojunk=False).get_matching_blocks():
        shared = [k for k in range(size + 1) if i + k in a.cuts and j + k in b.cuts]
        if len(shared) > 1 or not size:
            ours, theirs = (done_a, i + shared[0]), (done_b, j + shared[0])
            words = a.text[slice(*ours)], b.text[slice(*theirs)]
            if words[0] != words[1]:
                found.append(Difference(words, (a.span(*ours), b.span(*theirs))))
            done_a, done_b = i + shared[-1], j + shared[-1]
    return found


def differing(word: str, other: str) -> tuple[str, str]:
    """Gives what is left of each without the beginning and the end that they share."""
    while word and other and word[0] == other[0]:
        word, other = word[1:], other[1:]
    while word and other and word[-1] == other[-1]:
        word, other = word[:-1], other[:-1]
    return word, other


def shared_beginning(word: str, other: str) -> int:
    """Gives how many characters the two begin with alike."""
    unlike = (at for at, (a, b) in enumerate(zip(word, other, strict=False)) if a != b)
    return next(unlike, min(len(word), len(other)))
