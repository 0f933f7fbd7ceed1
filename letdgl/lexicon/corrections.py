"""The user's corrections: words that are read as one, words that must not match, and terms."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from letdgl.errors import LetdglError
from letdgl.tables.corrections import CorrectionRow
from letdgl.text.editing import EditedText
from letdgl.text.normalise import Normalise
from letdgl.text.user_terms import TermFinder


class Corrections:
    def __init__(
        self,
        rows: Sequence[CorrectionRow],
        normalise: Normalise,
        strangeness: Callable[[str], Any],
        terms: Sequence[str],
    ) -> None:
        """Words that are the same are all read as the one of the least `strangeness`."""
        self.rows = list(rows)
        self._normalise = normalise
        links: dict[str, list[tuple[str, CorrectionRow]]] = {}
        for row in rows:
            word, other = self._key(row.word), self._key(row.other or row.word)
            links.setdefault(word, []), links.setdefault(other, [])
            if row.relation == "same":
                links[word].append((other, row))
                links[other].append((word, row))
        self._spelling: dict[str, str] = {}
        for word in links:
            if word not in self._spelling:
                group = _routes(links, word)
                self._spelling |= dict.fromkeys(group, min(group, key=strangeness))
        self.with_synonyms = {spelling for word, spelling in self._spelling.items() if word != spelling}
        self.different: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            if row.relation == "different":
                word, other = self._key(row.word), self._key(row.other or "")
                if self._spelling[word] == self._spelling[other]:
                    raise _contradiction(row, _routes(links, word)[other])
                self.different[self._spelling[word]].add(self._spelling[other])
                self.different[self._spelling[other]].add(self._spelling[word])
        # No word of a lattice spans a space, so a listed word is read without its spaces.
        typed = (" ".join(normalise(word).split()) for row in rows for word in (row.word, row.other) if word)
        self._spelling |= {word: self._spelling[self._key(word)] for word in typed}
        self._listed, self._terms = TermFinder(self._spelling), TermFinder(terms)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def user_words(self, normalised: str) -> list[tuple[int, int]]:
        """Gives the spans that the user adds to a text's lattice."""
        return [*self._terms.spans(normalised), *self._listed.longest_spans(normalised)]

    def listed(self, normalised: str) -> dict[tuple[int, int], str]:
        """Gives the listed words of a text by their spans, each in its group's spelling."""
        return {
            span: self._spelling[normalised[slice(*span)]] for span in self._listed.longest_spans(normalised)
        }

    def touches(self, text: str) -> bool:
        return bool(self and self.listed(self._normalise(text)))

    def respell(self, text: str) -> str:
        return self.read(text).text if self.touches(text) else text

    def read(self, text: str) -> EditedText:
        normalised, edits, done = self._normalise(text), [], 0
        for (start, end), spelling in self.listed(normalised).items():
            if start >= done and spelling != normalised[start:end]:
                edits.append((start, end, spelling))
                done = end
        return EditedText.of(text).edited(edits)

    def _key(self, word: str) -> str:
        return self._normalise(word).replace(" ", "")


def _routes(links: dict[str, list[tuple[str, CorrectionRow]]], start: str) -> dict[str, list[CorrectionRow]]:
    """Gives each word that is the same as `start`, with the rows that say so."""
    routes: dict[str, list[CorrectionRow]] = {start: []}
    waiting = [start]
    for word in waiting:
        for other, row in links[word]:
            if other not in routes:
                routes[other] = [*routes[word], row]
                waiting.append(other)
    return routes


def _contradiction(row: CorrectionRow, route: list[CorrectionRow]) -> LetdglError:
    claim = f"{row.place} calls {row.word} and {row.other} different"
    if not route:
        return LetdglError(f"{claim}, but they are read alike: case, width, script and spaces do not count.")
    places = " and ".join(each.place for each in route)
    return LetdglError(f"{claim}, but by {places} they are the same. Remove one of these rows.")
