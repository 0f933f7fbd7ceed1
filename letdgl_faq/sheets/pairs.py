"""Labelled pairs from an FAQ sheet: an entry's wordings match, and those of two entries do not."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from letdgl.cache.inputs import PairReader
from letdgl.errors import LetdglError
from letdgl.tables.bad_rows import HasToken
from letdgl.tables.pairs import Pair, PairFile
from letdgl.text.ngrams import CharNgrams
from letdgl.text.normalise import normalise
from letdgl_faq.sheets.entries import FaqEntry, is_faq_sheet, read_faq

log = logging.getLogger("letdgl.faq")

_MATCHES_A_WORDING = 4
_LOOK_ALIKES = 50


class SheetPairReader(PairReader):
    """Reads a pair file as the library does, and makes pairs from an FAQ sheet."""

    def read(self, path: Path, has_token: HasToken) -> PairFile:
        if not self._is_sheet(path):
            return super().read(path, has_token)
        pairs = faq_pairs(read_faq(path, self.options, has_token=has_token))
        log.info("%s is an FAQ sheet: %d pairs are made from its wordings.", path, len(pairs))
        return PairFile(pairs, [], [])

    def split(self, path: Path, has_token: HasToken, fraction: float, seed: int) -> list[list[Pair]]:
        if not self._is_sheet(path):
            return []
        entries = read_faq(path, self.options, has_token=has_token)
        parts = list(map(faq_pairs, split_wordings(entries, fraction, seed)))
        log.info("%s is an FAQ sheet: it makes %d training pairs and %d for dev.", path, *map(len, parts))
        return parts

    def _is_sheet(self, path: Path) -> bool:
        return self.options.task in (None, "match") and is_faq_sheet(path, self.options)


def faq_pairs(entries: Sequence[FaqEntry]) -> list[Pair]:
    from sklearn.neighbors import NearestNeighbors

    if not _gives_pairs(entries):
        raise LetdglError(
            "To give pairs, an FAQ needs two entries, and several wordings in some entry. "
            "`letdgl faq build` works without them."
        )
    wordings = [(wording, entry) for entry in entries for wording in entry.wordings]
    vectors = CharNgrams([normalise(wording) for wording, _ in wordings]).vectors
    finder = NearestNeighbors(metric="cosine").fit(vectors)
    nearest = finder.kneighbors(None, min(_LOOK_ALIKES, len(wordings) - 1))[1]
    random = np.random.default_rng(0)
    targets: dict[tuple[str, str], int] = {}
    for (wording, entry), neighbours in zip(wordings, nearest, strict=True):
        shuffled = (entry.wordings[i] for i in random.permutation(len(entry.wordings)))
        matches = [each for each in shuffled if each != wording][:_MATCHES_A_WORDING]
        # Half of the others are the most similar, and half are any.
        half = max(len(matches) // 2, 1)
        others = [
            [wordings[i][0] for i in rows if wordings[i][0] not in entry.wordings][:half]
            for rows in (neighbours, random.integers(len(wordings), size=_LOOK_ALIKES))
        ]
        for target, partners in ((0, others[0]), (0, others[1]), (1, matches)):
            targets |= {(min(wording, other), max(wording, other)): target for other in partners}
    return [Pair(a, b, target) for (a, b), target in targets.items()]


def split_wordings(
    entries: Sequence[FaqEntry], fraction: float, seed: int
) -> tuple[list[FaqEntry], list[FaqEntry]]:
    """Holds out about `fraction` of the wordings, and gives the rest and those. A match takes two of them."""
    random, wanted = np.random.default_rng(seed), fraction * sum(len(entry.wordings) for entry in entries)
    held: list[FaqEntry] = []
    for entry in (entries[i] for i in random.permutation(len(entries))):
        if len(entry.wordings) > 1 and (wanted > 0 or len(held) < 2):
            chosen = random.permutation(len(entry.wordings))[: max(len(entry.wordings) // 2, 2)]
            held.append(replace(entry, wordings=tuple(entry.wordings[i] for i in chosen)))
            wanted -= len(chosen)
    taken = {normalise(wording) for entry in held for wording in entry.wordings}
    rest = [
        replace(entry, wordings=left)
        for entry in entries
        if (left := tuple(each for each in entry.wordings if normalise(each) not in taken))
    ]
    if _gives_pairs(entries) and not (_gives_pairs(rest) and _gives_pairs(held)):
        raise LetdglError(
            "Too few of the FAQ's entries have several wordings for it to be split into train and dev. "
            "Add wordings, or give --dev."
        )
    return rest, held


def _gives_pairs(entries: Sequence[FaqEntry]) -> bool:
    return len(entries) > 1 and any(len(entry.wordings) > 1 for entry in entries)
