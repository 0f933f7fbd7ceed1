"""Leaving out what a lexicon holds that is no sense of the word that a text would look up."""

import logging
from collections.abc import Iterable, Iterator

from letdgl.lexicon.lexicon import Entry, chinese_name
from letdgl.text.normalise import Normalise, fold

log = logging.getLogger(__name__)

_PLACEHOLDER = {"中国", "文字"}
_SHARE_OF_STRAY_VARIANTS = 0.01
"""A lexicon is in simplified script if folding changes less than this share of its words. HowNet has 0.1%."""


def is_placeholder(word: str, sense: Iterable[str]) -> bool:
    """HowNet says of any single character that it is a Chinese character. For 汉字, that is a real sense."""
    return len(word) == 1 and set(map(chinese_name, sense)) == _PLACEHOLDER


def cleaned(entries: Iterable[Entry], normalise: Normalise) -> Iterator[Entry]:
    """Gives one source's entries without placeholders, and without the variants that would spoil a word.

    A simplified lexicon lists 卻 apart from 却 because it means something else, here a surname. One in
    traditional script has 後 and 后 as two everyday words, and 后 then gets the senses of both.
    """
    real = ((word, [each for each in senses if not is_placeholder(word, each)]) for word, senses in entries)
    kept = [(word, senses, normalise(word).strip()) for word, senses in real if senses]
    plain = {form for word, _, form in kept if fold(word).strip() == form}
    variants = [fold(word).strip() != form for word, _, form in kept]
    is_simplified = sum(variants) < _SHARE_OF_STRAY_VARIANTS * len(kept)
    spoiling = []
    for (word, senses, form), is_variant in zip(kept, variants, strict=True):
        if is_simplified and is_variant and form in plain:
            spoiling.append(word)
        else:
            yield word, senses
    if spoiling:
        log.info(
            "The lexicon has %d words, such as %s, also in simplified script. Only that spelling is kept.",
            len(spoiling),
            "、".join(spoiling[:3]),
        )


def with_twins_joined(entries: list[Entry]) -> list[Entry]:
    """Gives one name to a sememe that HowNet spells twice, such as `South Korea|韩国` and `South_Korea|韩国`.

    That is its plain Chinese name, unless another sememe has that too.
    """
    names = {name for _, senses in entries for sense in senses for name in sense}
    spellings: dict[str, dict[str, list[str]]] = {}
    for name in sorted(name for name in names if "|" in name):
        meanings = spellings.setdefault(chinese_name(name), {})
        meanings.setdefault(name.casefold().replace("_", " "), []).append(name)
    renamed: dict[str, str] = {}
    for chinese, meanings in spellings.items():
        for twins in meanings.values():
            is_plain = len(meanings) == 1 and (len(twins) > 1 or chinese in names)
            renamed |= dict.fromkeys(twins, chinese if is_plain else twins[0])
    if not renamed:
        return entries
    return [
        (word, [[renamed.get(name, name) for name in each] for each in senses]) for word, senses in entries
    ]
