"""A sememe that only a user's own lexicon has links its words to no others, and is most often a slip."""

import logging
from collections.abc import Mapping
from difflib import get_close_matches

from letdgl.lexicon.lexicon import Entry

log = logging.getLogger(__name__)
_MOST_NAMED, _NEAREST = 20, 3


def warn_of_lone_sememes(sources: Mapping[str, list[Entry]]) -> None:
    """The largest source sets the names, so only those that add to it are checked."""
    for source in sorted(sources, key=lambda source: len(sources[source]))[:-1]:
        others = [entry for other, entries in sources.items() if other != source for entry in entries]
        known = _sememes(others)
        lone = [name for name in _sememes(sources[source]) if name not in known]
        for name in lone[:_MOST_NAMED]:
            nearest = ", ".join(_nearest(name, others, known)) or "none"
            log.warning(
                "%s: no other lexicon has the sememe %s. The nearest known: %s.", source, name, nearest
            )
        if len(lone) > _MOST_NAMED:
            log.warning("%s has %d more such sememes.", source, len(lone) - _MOST_NAMED)


def _sememes(entries: list[Entry]) -> dict[str, None]:
    return dict.fromkeys(name for _, senses in entries for sense in senses for name in sense)


def _nearest(name: str, entries: list[Entry], known: Mapping[str, None]) -> list[str]:
    """Gives those that are spelt alike, in either language, and those of the word that the name is."""
    spellings = {part: each for each in known for part in each.split("|")}
    alike = get_close_matches(name.rpartition("|")[2], spellings, _NEAREST, cutoff=0.5)
    of_the_word = list(_sememes([entry for entry in entries if entry[0] == name]))[:_NEAREST]
    return list(dict.fromkeys([*of_the_word, *map(spellings.__getitem__, alike)]))
