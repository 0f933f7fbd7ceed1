"""An FAQ's entries with their wordings read: all that a query is held against."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from letdgl.faq.encoding import EncodedTexts, TextEncoder
from letdgl.faq.scoring.ridge import KernelRidge
from letdgl.faq.scoring.similarity import Similarity
from letdgl.graph.arrays import owners, starts_of
from letdgl.tables.faq import FaqEntry

# These join the wordings in the centre. Alone, a few wordings would look unlike each other, however close.
_EVERYDAY_TEXTS = """
    今天天气怎么样 这个多少钱 请问怎么联系你们 我想问一下这件事 明天几点开始 为什么打不开
    附近有什么好吃的 孩子发烧了怎么办 这部电影好看吗 火车站怎么走 好的谢谢 我不知道该选哪一个
    需要准备哪些材料 手机没有电了 周末可以去哪里玩 这个词是什么意思
"""


class FaqIndex:
    """It never changes, so threads may share it. A row is one wording of one entry."""

    def __init__(
        self,
        entries: Sequence[FaqEntry],
        encoded: EncodedTexts,
        centre: np.ndarray,
        encoder: TextEncoder,
        *,
        learns: bool,
    ) -> None:
        """`encoded` holds every wording, and perhaps more."""
        self.entries, self.encoded, self.encoder = list(entries), encoded, encoder
        self.learns = learns
        self.wordings = [wording for entry in entries for wording in entry.wordings]
        self._sizes = np.array([len(entry.wordings) for entry in entries])
        self._starts = starts_of(self._sizes)
        self.entry_of = owners(self._sizes)
        self.encoded_rows = np.array([encoded.rows[encoder.key(wording)] for wording in self.wordings])
        self.contents = [encoded.contents[row] for row in self.encoded_rows]
        self.similarity = Similarity(self.contents, encoded.means[self.encoded_rows], centre, learns=learns)
        ridge = KernelRidge(self.similarity, self.entry_of)
        self.evidence = ridge.learned if learns else ridge.unlearned

    def rows_of(self, entry: int) -> np.ndarray:
        return np.arange(self._starts[entry], self._starts[entry] + self._sizes[entry])

    @cached_property
    def rows_with_content(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, content in enumerate(self.contents):
            rows[content].append(row)
        return dict(rows)

    def listed_words(self, text: str) -> set[str]:
        model = self.encoder.model
        return set(model.corrections.listed(model.recipe.normalise(text)).values())


def stocked(encoded: EncodedTexts | None, entries: Sequence[FaqEntry], encoder: TextEncoder) -> EncodedTexts:
    """The encoded texts, with the wordings that it lacked read and put at its end."""
    known = encoded.rows if encoded else {}
    wordings = (wording for entry in entries for wording in entry.wordings)
    new = {key: wording for wording in wordings if (key := encoder.key(wording)) not in known}
    parts = [encoded] if encoded else []
    return EncodedTexts.join([*parts, encoder.read(list(new.values()))] if new else parts)


def only_wordings(encoded: EncodedTexts, entries: Sequence[FaqEntry], encoder: TextEncoder) -> EncodedTexts:
    """Without the texts that are no longer in use."""
    keys = dict.fromkeys(encoder.key(wording) for entry in entries for wording in entry.wordings)
    return encoded.take([encoded.rows[key] for key in keys])


def centre_of(encoded: EncodedTexts, encoder: TextEncoder) -> np.ndarray:
    return np.concatenate([encoded.means, encoder.read(_EVERYDAY_TEXTS.split()).means]).mean(axis=0)
