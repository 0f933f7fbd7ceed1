"""Words, their senses, and the sememes of each sense."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from letdgl.errors import LetdglError
from letdgl.limits import MAX_SEMEMES_PER_SENSE, MAX_SENSES_PER_WORD
from letdgl.storage.files import compact_json
from letdgl.text.normalise import Normalise, fold

Entry = tuple[str, list[list[str]]]
"""A word with its senses, each a list of sememe names."""


@dataclass(frozen=True)
class Lexicon:
    """Everything is sorted, so that equal content gives equal ids whatever files it came from."""

    sememes: list[str]
    sememe_sets: list[list[int]]  # each distinct sense, as indices of `sememes`
    words: dict[str, list[int]]  # a normalised word's senses, as indices of `sememe_sets`

    @classmethod
    def of(cls, entries: Iterable[Entry], normalise: Normalise = fold) -> "Lexicon":
        senses_of: dict[str, set[tuple[str, ...]]] = {}
        for word, senses in entries:
            known = senses_of.setdefault(normalise(word).strip(), set())
            for sense in filter(None, senses):
                sememes = tuple(sorted(set(sense)))
                _check_size(word, len(sememes), MAX_SEMEMES_PER_SENSE, "sememes in one sense")
                known.add(sememes)
                _check_size(word, len(known), MAX_SENSES_PER_WORD, "senses")
        sets = {sense: i for i, sense in enumerate(sorted(set().union(*senses_of.values())))}
        names = {name: i for i, name in enumerate(sorted(set().union(*sets)))}
        return cls(
            sememes=list(names),
            sememe_sets=[[names[name] for name in sense] for sense in sets],
            words={word: sorted(map(sets.__getitem__, known)) for word, known in senses_of.items() if known},
        )

    @classmethod
    def parse(cls, serialised: bytes) -> "Lexicon":
        return cls(**json.loads(serialised))

    def serialise(self) -> bytes:
        return compact_json(vars(self))

    def senses(self, word: str) -> list[list[str]]:
        """Gives each sense of a normalised word as its sememes' names."""
        return list(map(self.sememes_of, self.words.get(word, ())))

    def sememes_of(self, sense: int) -> list[str]:
        return [self.sememes[i] for i in self.sememe_sets[sense]]

    def entries(self) -> Iterator[Entry]:
        return ((word, self.senses(word)) for word in sorted(self.words))


def _check_size(word: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise LetdglError(f"The lexicon gives {word[:40]!r} more than {limit} {what}, which is the limit.")


def chinese_name(sememe: str) -> str:
    """HowNet's sememes that share a Chinese name are written `English|Chinese`."""
    return sememe.rpartition("|")[2]
