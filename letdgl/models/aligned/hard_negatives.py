"""Hard negatives, which corpora hold few of: a text, and that text after one general edit."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from letdgl.cache.corpus import Corpus
from letdgl.graph.recipe import Recipe
from letdgl.graph.schema import WORD
from letdgl.graph.texts import is_disputed
from letdgl.lexicon.lexicon import chinese_name
from letdgl.models.aligned.words.features import NEGATION, NUMBER, SYMMETRIC, TextFeatures, text_features
from letdgl.tables.pairs import Pair

_TEXTS_TO_EDIT = 100_000
_MAX_BETWEEN_SWAPPED = 3
# 一 is left alone, as it mostly counts nothing: 一下, 一样.
_DIGITS = ("123456789", "二三四五六七八九")
_CONTRARY_SEMEMES = """
    买/卖 借入/借出 开始/停做 启动/止动 打开/关闭 增多/减少 增加/削减 扩大/缩小 上去/下去 进入/出去 到达/离开
    前进/后退 得到/失去 成功/失败 获胜/输掉 出现/消失 纳入/开除 连接/分离 同意/反对 喜欢/厌恶 记得/忘记
    问/答 给/取 男/女 长辈/小辈 过去/将来 早/迟 上/下 左/右 前/后 内/外 东/西 南/北 大/小 多/少 长/短
    快/慢 远/近 冷/热 胖/瘦 美/丑 富/穷 贵/贱 真/伪 新/旧 难/易 强/弱 黑/白 干/湿 优质/劣质 有利/有弊
"""


def hard_negatives(corpus: Corpus, recipe: Recipe, *, count: int, seed: int) -> list[Pair]:
    """Gives up to `count` pairs labelled 0, a quarter of them from each kind of edit."""
    chance = random.Random(seed)
    texts = _texts(corpus, recipe)
    chance.shuffle(texts)
    editor = _Editor(texts, recipe)
    pairs: list[Pair] = []
    edits: tuple[Callable[[TextFeatures], Iterator[str]], ...] = (
        editor.swaps,
        editor.other_numbers,
        editor.negations,
        editor.contraries,
    )
    for kind, edit in enumerate(edits, 1):
        for text in texts:
            if len(pairs) * len(edits) >= count * kind:
                break
            if options := [
                each for each in edit(text) if each != text.text and recipe.tokenizer.has_token(each)
            ]:
                pairs.append(Pair(text.text, chance.choice(options), 0))
        chance.shuffle(texts)
    return pairs


def _texts(corpus: Corpus, recipe: Recipe) -> list[TextFeatures]:
    """Gives the corpus's texts, each with only the words on which the segmenters agree."""
    found: dict[str, TextFeatures] = {}
    for table in corpus.tables():
        graphs = table.graphs.take(np.flatnonzero(~table.graphs.truncated))
        disputed = iter(
            is_disputed(graphs.nodes[WORD]["sources"], recipe.bits_of(recipe.rival_segmenters)).tolist()
        )
        for text in text_features(graphs, recipe):
            kept = [index for index in range(len(text.spans)) if not next(disputed)]
            by_word = (text.spans, text.forms, text.senses, text.unknown)
            found[text.text] = TextFeatures(text.text, *([each[index] for index in kept] for each in by_word))  # type: ignore[arg-type]
        if len(found) >= _TEXTS_TO_EDIT:
            break
    return list(found.values())


class _Editor:
    def __init__(self, texts: list[TextFeatures], recipe: Recipe) -> None:
        lexicon = recipe.lexicon
        self._sememes = [
            frozenset(chinese_name(lexicon.sememes[i]) for i in ids) for ids in lexicon.sememe_sets
        ]
        contrary = dict(pair.split("/") for pair in _CONTRARY_SEMEMES.split())
        self._contrary = contrary | {second: first for first, second in contrary.items()}
        self._words_of: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
        self._negators: dict[str, set[str]] = defaultdict(set)
        for text in texts:
            for (start, _), form, senses in zip(text.spans, text.forms, text.senses, strict=True):
                for sense in senses:
                    self._words_of[self._sememes[sense]][form] += 1
                if senses and text.text[start - 1 : start] in ("不", "没"):
                    self._negators[form].add(text.text[start - 1])

    def swaps(self, text: TextFeatures) -> Iterator[str]:
        """Exchanges two words of one kind, on either side of what relates them."""
        for first, second in combinations(range(len(text.spans)), 2):
            (start, gap_start), (gap_end, end) = text.spans[first], text.spans[second]
            gap, one, other = text.text[gap_start:gap_end], text.forms[first], text.forms[second]
            if (
                0 < len(gap) <= _MAX_BETWEEN_SWAPPED
                and gap.isalnum()
                and not SYMMETRIC.search(gap)
                and min(len(one), len(other)) > 1
                and self._all_sememes(text.senses[first]) & self._all_sememes(text.senses[second])
            ):
                yield text.text[:start] + other + gap + one + text.text[end:]

    def other_numbers(self, text: TextFeatures) -> Iterator[str]:
        for number in NUMBER.finditer(text.text):
            for digits in (each for each in _DIGITS if number[0][0] in each):
                yield from (_edited(text, (number.start(), number.start() + 1), digit) for digit in digits)

    def negations(self, text: TextFeatures) -> Iterator[str]:
        """Negates a word that the corpus negates elsewhere. "Is it not" asks the same as "is it"."""
        if not NEGATION.search(text.text) and "吗" not in text.text:
            for span, form in zip(text.spans, text.forms, strict=True):
                yield from (
                    _edited(text, span, negator + form) for negator in sorted(self._negators.get(form, ()))
                )

    def contraries(self, text: TextFeatures) -> Iterator[str]:
        """Puts in the corpus's commonest word whose sense differs in one contrary sememe."""
        for span, senses in zip(text.spans, text.senses, strict=True):
            for sememes in (self._sememes[sense] for sense in sorted(senses)):
                for sememe in sorted(sememes & self._contrary.keys()):
                    words = self._words_of.get(sememes - {sememe} | {self._contrary[sememe]}, Counter())
                    alike = [word for word, _ in words.most_common() if len(word) == span[1] - span[0]]
                    yield from (_edited(text, span, word) for word in alike[:1])

    def _all_sememes(self, senses: set[int]) -> frozenset[str]:
        return frozenset().union(*(self._sememes[sense] for sense in senses))


def _edited(text: TextFeatures, span: tuple[int, int], replacement: str) -> str:
    return text.text[: span[0]] + replacement + text.text[span[1] :]
