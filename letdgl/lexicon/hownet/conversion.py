"""The OpenHowNet library's senses as lexicon entries."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from letdgl.lexicon.lexicon import Entry
from letdgl.limits import MAX_SENSES_PER_WORD
from letdgl.text.normalise import fold

if TYPE_CHECKING:
    from OpenHowNet import HowNetDict, Sememe, Sense

log = logging.getLogger(__name__)
_SensesByWord = defaultdict[str, set[frozenset[str]]]


def hownet_entries(hownet: "HowNetDict") -> Iterator[Entry]:
    log.info("Converting HowNet's %s senses.", f"{len(hownet):,}")
    chinese, english = _senses_by_word(hownet)
    crowded = []
    for word in sorted(chinese.keys() | english.keys()):
        senses = chinese[word] | english[word]
        if len(senses) > MAX_SENSES_PER_WORD:
            # One English gloss can stand for any number of Chinese words, and then tells nothing.
            crowded.append(word)
            senses = chinese[word]
        yield word, [list(sense) for sense in senses]
    if crowded:
        log.warning(
            "Leaving out the English senses of words to which HowNet gives more than %d senses: %s.",
            MAX_SENSES_PER_WORD,
            ", ".join(crowded),
        )


def _senses_by_word(hownet: "HowNetDict") -> tuple[_SensesByWord, _SensesByWord]:
    """Gives the senses of the Chinese words, and those of the English ones."""
    names = _sememe_names(hownet.get_all_sememes())
    chinese: _SensesByWord = defaultdict(set)
    english: _SensesByWord = defaultdict(set)
    for sense in hownet.get_all_senses():
        sememes = frozenset(names[sememe.en_zh] for sememe in _defining_sememes(sense))
        for senses_of, written in ((chinese, sense.zh_word), (english, sense.en_word)):
            word = fold(written).strip()
            # No word of a lattice spans a space.
            if sememes and word and " " not in word:
                senses_of[word].add(sememes)
    return chinese, english


def _sememe_names(sememes: "list[Sememe]") -> dict[str, str]:
    """Gives the plain Chinese name where it is unique, as users' lexicons and vector files have it."""
    bearers = Counter(sememe.zh for sememe in sememes)
    return {sememe.en_zh: sememe.zh if bearers[sememe.zh] == 1 else sememe.en_zh for sememe in sememes}


def _defining_sememes(sense: "Sense") -> "list[Sememe]":
    # `get_sememe_list()` stops at a ";" and raises on some definitions. `sememes` has one for each "|",
    # in order, even for those of a closing remark.
    definition = sense.Def.partition("RMK=")[0]
    return sense.sememes[: definition.count("|")]
