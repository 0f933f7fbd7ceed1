"""Replacing stretches of a text, while remembering where each character stood in the text as typed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Edit(NamedTuple):
    """The characters from `start` to `end` become `word`, which may be empty."""

    start: int
    end: int
    word: str


@dataclass(frozen=True)
class EditedText:
    """A text after some edits, with each character's span in the typed text and whether an edit wrote it."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    is_new: Sequence[bool]

    @classmethod
    def of(cls, typed: str) -> "EditedText":
        return cls(typed, range(len(typed)), range(1, len(typed) + 1), [False] * len(typed))

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> "EditedText":
        """Applies edits that are in order and do not overlap."""
        if not (edits := list(edits)):
            return self
        text, starts, ends, is_new = self.text, list(self.starts), list(self.ends), list(self.is_new)
        for start, end, word in reversed(edits):
            if word != text[start:end]:
                text, size = text[:start] + word + text[end:], len(word)
                is_new[start:end] = [True] * size
                if size != end - start:  # each new character then stands for the whole old word
                    starts[start:end], ends[start:end] = [starts[start]] * size, [ends[end - 1]] * size
        return EditedText(text, starts, ends, is_new)

    def part(self, start: int, end: int) -> "EditedText":
        return EditedText(*(values[start:end] for values in vars(self).values()))

    def is_respelt(self, start: int, end: int) -> bool:
        return any(self.is_new[start:end])

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]
