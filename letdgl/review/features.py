"""What the judge reads of a pair: the words and characters that its texts share, and those that differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import SplineTransformer, normalize

from letdgl.graph.arrays import matches, starts_of
from letdgl.inspection.lattices import CachedLattices
from letdgl.text.ngrams import is_character, ngrams

_MOST_CROSSED = 12  # pairs of differing terms. With more, none of them says much.
_KNOTS, _WEIGHT_OF_MEASURES = 4, 0.5
_ROWS_AT_A_TIME = 20_000
_NEGATORS, _NUMERALS = "不没别无", "0123456789零一二两三四五六七八九十百千万"


class Terms(NamedTuple):
    """Terms of one kind, such as words. Each matrix has a row for a pair, and 1 for each of its terms."""

    shared: sparse.csr_array
    only_a: sparse.csr_array
    only_b: sparse.csr_array
    rarity: np.ndarray  # each term's inverse document frequency

    @classmethod
    def of(cls, text_of_term: np.ndarray, terms: np.ndarray, members: np.ndarray) -> "Terms":
        by_text = indicators(text_of_term, terms, int(members.max()) + 1)
        a, b = by_text[members[:, 0]], by_text[members[:, 1]]
        shared = a * b
        return cls(shared, a - shared, b - shared, np.log((by_text.shape[0] + 1) / (by_text.sum(axis=0) + 1)))

    @property
    def differing(self) -> sparse.csr_array:
        return self.only_a + self.only_b

    def crossed(self) -> tuple[sparse.csr_array, np.ndarray]:
        """Gives a column for each two terms that stand against each other, and those terms: (columns, 2)."""
        is_few = self.only_a.sum(axis=1) * self.only_b.sum(axis=1) <= _MOST_CROSSED
        (rows, ours), (other_rows, theirs) = self.only_a.nonzero(), self.only_b.nonzero()
        rows, ours = rows[is_few[rows]], ours[is_few[rows]]
        first, second = matches(rows, other_rows, len(is_few))
        low, high = np.sort([ours[first], theirs[second]], axis=0).astype(np.int64)
        keys, columns = np.unique(low * len(self.rarity) + high, return_inverse=True)
        return indicators(rows[first], columns, len(is_few)), np.stack(np.divmod(keys, len(self.rarity)), 1)

    def measures(self) -> list[np.ndarray]:
        """Gives how much the texts overlap, by count and by rarity, whichever of them comes first."""
        found = []
        for weights in (np.ones_like(self.rarity), self.rarity):
            shared = self.shared @ weights
            fewer, more = np.sort([self.only_a @ weights, self.only_b @ weights], axis=0)
            found += [_share(shared, fewer + more), _share(shared, fewer), fewer, more]
        rarest = [(each * self.rarity).max(axis=1).toarray().ravel() for each in (self.only_a, self.only_b)]
        return [*found, *np.sort(rarest, axis=0)]


@dataclass(frozen=True)
class Features:
    terms: sparse.csr_array  # for the linear model, with the measures as splines
    measures: np.ndarray  # for the trees
    # Reasons and near repeats go by these.
    vocabulary: list[str]
    words: Terms  # those of one segmenter, as indices of `vocabulary`
    bigrams: Terms
    members: np.ndarray  # shape (pairs, 2). Texts that differ only in punctuation have one number.


def features_of(parts: Sequence[CachedLattices], more: Sequence[np.ndarray] = ()) -> Features:
    """Reads the pairs of all parts, which have one recipe. `more` is one more measure, part by part."""
    recipe = parts[0].recipe
    texts = [_letters(recipe.normalise(text)) for part in parts for text in part.texts]
    first_texts = starts_of(np.array([len(part.texts) for part in parts]))
    members = np.concatenate([part.members + first for part, first in zip(parts, first_texts, strict=True)])

    numbers: dict[str, int] = {}
    word = np.concatenate(
        [
            np.array([numbers.setdefault(form, len(numbers)) for form, _ in part.vocabulary])[part.word]
            for part in parts
        ]
    )
    owner = np.concatenate([part.owner + first for part, first in zip(parts, first_texts, strict=True)])
    is_worded = np.array([any(map(str.isalnum, form)) for form in numbers])[word]
    main_bit = recipe.bits_of(list(recipe.segmenters)[:1])
    is_main = is_worded & (np.concatenate([part.sources for part in parts]) & main_bit > 0)
    words, lattice_words = (Terms.of(owner[kept], word[kept], members) for kept in (is_main, is_worded))

    text_of_gram, grams = ngrams(texts)
    is_single = is_character(grams)
    codes, letter = np.unique(grams[is_single], return_inverse=True)
    letters = Terms.of(text_of_gram[is_single], letter, members)
    bigrams = Terms.of(
        text_of_gram[~is_single], np.unique(grams[~is_single], return_inverse=True)[1], members
    )

    shorter, longer = np.sort(np.array(list(map(len, texts)))[members], axis=1).T
    columns = [measure for kind in (words, lattice_words, letters, bigrams) for measure in kind.measures()]
    columns += [shorter, longer, longer - shorter, *_marked_letters(letters, codes)]
    measures = np.stack(columns + ([np.concatenate(more)] if more else []), axis=1, dtype=np.float32)
    differing = (kind.differing for kind in (words, lattice_words, letters, bigrams))
    blocks = [words.shared, *differing, words.crossed()[0], letters.crossed()[0]]
    terms = sparse.hstack([*map(_informative, blocks), _splines(measures)], format="csr", dtype=np.float32)
    same_text = np.unique(np.array(texts, object), return_inverse=True)[1]
    return Features(terms, measures, list(numbers), words, bigrams, same_text[members])


def indicators(rows: np.ndarray, columns: np.ndarray, n_rows: int) -> sparse.csr_array:
    """Gives 1 at each of these places, however often it is named."""
    places = rows.astype(np.int32), columns.astype(np.int32)
    shape = n_rows, int(columns.max(initial=0)) + 1
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape).sign()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)) or text


def _share(part: np.ndarray, rest: np.ndarray) -> np.ndarray:
    return part / np.maximum(part + rest, 1e-9)


def _marked_letters(letters: Terms, codes: np.ndarray) -> list[np.ndarray]:
    """Gives how many of the two texts have a negator, a numeral or a Latin letter that the other lacks."""
    kinds = [np.isin(codes, list(map(ord, listed))) for listed in (_NEGATORS, _NUMERALS)] + [codes < 128]
    return [np.sign(letters.only_a @ kind) + np.sign(letters.only_b @ kind) for kind in kinds]


def _informative(block: sparse.csr_array) -> sparse.csr_array:
    """Scales each row to unit length, and then drops the terms of one pair, which tell nothing of another."""
    return sparse.csr_array(normalize(block))[:, block.sum(axis=0) > 1]


def _splines(measures: np.ndarray) -> sparse.csr_array:
    """Lets the linear model bend. A few rows at a time bound the dense arrays."""
    logs = np.log1p(measures.clip(min=0))
    splines = SplineTransformer(_KNOTS, degree=1).fit(logs)
    parts = np.split(logs, range(_ROWS_AT_A_TIME, len(logs), _ROWS_AT_A_TIME))
    return sparse.vstack([sparse.csr_array(_WEIGHT_OF_MEASURES * splines.transform(each)) for each in parts])
