"""A text's word lattice: every word of every segmenter, and which word precedes which."""

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.text.normalise import Normalise
from letdgl.text.segmenters import CHARS, USER, Cut, OwnCut, source_bit, source_bits
from letdgl.text.tokenizer import Token, Tokenizer, visible_positions

Span = tuple[int, int]
Edge = tuple[int, int]
SourcedSpan = tuple[int, int, int]
"""A word's start and end, and the bits of its sources."""

# One unknown token can cover thousands of characters, and so of words: tokens alone bound nothing.
_CHARACTERS_PER_TOKEN = 4
# A list that is ranked again and again is segmented once.
_REMEMBERED_TEXTS = 2**15


class LatticeWord(NamedTuple):
    form: str  # normalised, as it is looked up in the lexicon
    start: int
    end: int
    sources: int


@dataclass(frozen=True, slots=True)
class Lattice:
    """Spans slice `text`. Adjacency skips spaces and characters that give no token."""

    text: str
    tokens: list[Token]
    words: list[LatticeWord]  # in order of start, then of end
    token_in_word: list[Edge]
    precedes: list[Edge]
    reaches: list[Edge]
    length: int  # the text's number of tokens, counting those that were cut off
    truncated: bool


class LatticeBuilder:
    """Spans in here count visible characters."""

    def __init__(
        self,
        *,
        normalise: Normalise,
        tokenizer: Tokenizer,
        segmenters: Mapping[str, Cut],
        own_segmenters: Mapping[str, OwnCut] = MappingProxyType({}),
        chars: bool,
        user_words: Callable[[str], Iterable[Span]],
        max_tokens: int,
    ) -> None:
        self._normalise = normalise
        self._tokenizer = tokenizer
        self._segmenters = segmenters
        self._bits = [source_bit(name) for name in segmenters]
        self._own = [(name, cut, source_bits(own_segmenters)[name]) for name, cut in own_segmenters.items()]
        self._chars = chars
        self._user_words = user_words
        self._token_budget = max_tokens - len(tokenizer.template.before) - len(tokenizer.template.after)
        self._character_budget = max_tokens * _CHARACTERS_PER_TOKEN
        self._word_ends = lru_cache(_REMEMBERED_TEXTS)(self._find_word_ends)

    def lattice(self, text: str) -> Lattice:
        """It depends on this text alone, and holds as much of it as the encoder could read."""
        normalised = self._normalise(_checked(text))
        tokens = self._tokenizer.tokenize(normalised)
        visible = _Visible(normalised, tokens)
        if not visible.positions:
            raise LetdglError(f"The text {text[:40]!r} is empty, or has only characters that give no token.")
        kept = tokens[: self._token_budget]
        words = self._words(visible.text, _chunks(normalised, visible.positions), self._character_budget)
        return visible.lattice(
            text, kept, words, self._character_budget, chars=self._chars, length=len(tokens)
        )

    def _words(self, visible: str, chunks: list[Span], end: int) -> Iterator[SourcedSpan]:
        for offset, chunk_end in chunks:
            if offset >= end:
                return
            chunk = visible[offset:chunk_end]
            ends = self._word_ends(chunk)
            for bit in self._bits:
                start = offset
                for stop, bits in enumerate(ends, offset + 1):
                    if bits & bit:
                        yield start, stop, bit
                        start = stop
            for name, cut, bit in self._own:
                yield from (
                    (offset + start, offset + stop, bit) for start, stop in _own_spans(name, cut, chunk)
                )
            for start, stop in self._user_words(chunk):
                yield offset + start, offset + stop, source_bit(USER)

    def _find_word_ends(self, chunk: str) -> bytes:
        """Gives, for each character, the segmenters whose word ends with it: small enough to remember."""
        ends = bytearray(len(chunk))
        for bit, (name, cut) in zip(self._bits, self._segmenters.items(), strict=True):
            words = [word for word in cut(chunk) if word]
            if "".join(words) != chunk:
                raise LetdglError(f"{name} altered the text {chunk[:40]!r}. Leave it out of --segmenters.")
            for stop in accumulate(map(len, words)):
                ends[stop - 1] |= bit
        return bytes(ends)


def cut_lattice(
    text: str, normalised: str, tokens: list[Token], words: Iterable[SourcedSpan], *, keep: int, length: int
) -> Lattice:
    """Gives what a lattice of these tokens and words becomes when only `keep` tokens are read."""
    visible, chars = _Visible(normalised, tokens), source_bit(CHARS)
    spans = [(*visible.span(start, end), sources) for start, end, sources in words]
    return visible.lattice(
        text,
        tokens[:keep],
        [(start, end, sources & ~chars) for start, end, sources in spans if sources != chars],
        max(end for _, end, _ in spans),
        chars=any(sources & chars for *_, sources in spans),
        length=length,
    )


class _Visible:
    """The characters that words are made of."""

    def __init__(self, normalised: str, tokens: list[Token]) -> None:
        self.positions = visible_positions(normalised, tokens)
        self.text = "".join([normalised[position] for position in self.positions])

    def span(self, start: int, end: int) -> Span:
        """A token of no visible character, like SentencePiece's bare "▁", joins the next one."""
        first = min(bisect_left(self.positions, start), len(self.positions) - 1)
        return first, max(bisect_left(self.positions, end), first + 1)

    def lattice(
        self,
        text: str,
        tokens: list[Token],
        words: Iterable[SourcedSpan],
        limit: int,
        *,
        chars: bool,
        length: int,
    ) -> Lattice:
        """Words are clipped where the tokens end, or at `limit` characters."""
        token_spans = [self.span(start, end) for _, start, end in tokens]
        end = min(max(end for _, end in token_spans), limit)
        token_spans = [(start, min(stop, end)) for start, stop in token_spans if start < end]
        sources: dict[Span, int] = {}
        for start, stop, bits in words:
            if start < end:
                span = (start, min(stop, end))
                sources[span] = sources.get(span, 0) | bits
        if chars:
            for span in token_spans:
                sources[span] = sources.get(span, 0) | source_bit(CHARS)
        spans, positions = sorted(sources), self.positions
        precedes, reaches = lattice_edges(spans)
        return Lattice(
            text=text,
            tokens=tokens[: len(token_spans)],
            words=[
                LatticeWord(self.text[p:q], positions[p], positions[q - 1] + 1, sources[p, q])
                for p, q in spans
            ],
            token_in_word=_overlaps(token_spans, spans),
            precedes=precedes,
            reaches=reaches,
            length=length,
            truncated=end < len(positions) or len(token_spans) < length,
        )


def lattice_edges(spans: list[Span]) -> tuple[list[Edge], list[Edge]]:
    """Gives the pairs of sorted spans that are one edge apart, and those that any path joins."""
    starting_at: dict[int, list[int]] = {}
    reachable_from: dict[int, set[int]] = {}
    for index in reversed(range(len(spans))):
        start, end = spans[index]
        starting_at.setdefault(start, []).insert(0, index)
        reachable_from.setdefault(start, set()).update((index,), reachable_from.get(end, ()))
    precedes = [(u, w) for u, (_, end) in enumerate(spans) for w in starting_at.get(end, ())]
    reaches = [(u, w) for u, (_, end) in enumerate(spans) for w in sorted(reachable_from.get(end, ()))]
    return precedes, reaches


def _own_spans(name: str, cut: OwnCut, chunk: str) -> list[Span]:
    """Spans may overlap. A character that none covers is a word, since every token needs one."""
    words: list[Any] = list(cut(chunk))
    if words and all(isinstance(word, str) for word in words):
        if "".join(words) != chunk:
            raise LetdglError(f"The words of the segmenter {name} do not add up to {chunk[:40]!r}.")
        words = list(pairwise(accumulate(map(len, filter(None, words)), initial=0)))
    spans = [(operator.index(start), operator.index(end)) for start, end in words]
    if wrong := [span for span in spans if not 0 <= span[0] < span[1] <= len(chunk)]:
        raise LetdglError(f"The segmenter {name} gave the span {wrong[0]}, which is none of {chunk[:40]!r}.")
    bare = set(range(len(chunk))).difference(*(range(*span) for span in spans))
    return spans + [(position, position + 1) for position in bare]


def _checked(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LetdglError(f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}.")
    return text


def _chunks(text: str, positions: list[int]) -> list[Span]:
    """Gives the stretches between spaces. Each is segmented alone, so that no word spans a space."""
    spaces = (position for position, character in enumerate(text) if character == " ")
    return list(pairwise(sorted({0, len(positions), *(bisect_left(positions, space) for space in spaces)})))


def _overlaps(token_spans: list[Span], word_spans: list[Span]) -> list[Edge]:
    starts, ends = zip(*token_spans, strict=True)
    return [
        (token, word)
        for word, (start, end) in enumerate(word_spans)
        for token in range(bisect_left(ends, start + 1), bisect_left(starts, end))
    ]
