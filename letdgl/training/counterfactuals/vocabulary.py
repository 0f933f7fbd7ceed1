"""The words that can stand in another's place, by HowNet, the dictionary and the corpus itself."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from letdgl.lexicon.contraries import contraries
from letdgl.lexicon.lexicon import Lexicon, chinese_name
from letdgl.lexicon.replacement import Sense, evidence, is_proper
from letdgl.text.words.classes import SURNAMES, are_of_one_series, is_name, without_grammar
from letdgl.text.words.dictionary import look_up, sound_alike, sounds
from letdgl.text.words.differences import differing
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.values import values
from letdgl.training.counterfactuals.texts import EditableWord, Text

_COMMON = 200
"""In the dictionary's counts. A rarer word stands in only if the corpus has it."""
_CHARACTERS_OF_A_SOUND = 4
_RIVALS, _OTHER_NAMES = 20, 4
_PRONOUNS = frozenset(("我", "你", "他", "她", "我们", "你们", "他们"))


class CorpusVocabulary:
    def __init__(self, texts: Sequence[Text], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._counts = Counter(word.form for text in texts for word in text.words)
        names = list(map(chinese_name, lexicon.sememes))
        self._sets = [frozenset(names[each] for each in ids) for ids in lexicon.sememe_sets]
        self._words_of: dict[Sense, list[str]] = defaultdict(list)
        for form in lexicon.words:
            for sense in self._senses(form):
                self._words_of[sense].append(form)
        self._characters: dict[str, list[str]] = defaultdict(list)
        for character, _ in Counter(each for text in texts for each in text.normalised).most_common():
            for sound in sounds(character)[:1]:
                self._characters[sound].append(character)
        self._names: dict[str | None, list[str]] = defaultdict(list)
        for form in self._counts:
            self._names[self.kind_of_name(form)].append(form)
        self._between: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for text in texts:
            for word in text.words:
                for context in _contexts(text, word):
                    self._between[context][word.form] += 1
        self._negated = {
            text.normalised[word.start - 1 : word.end]
            for text in texts
            for word in text.words
            if (word.start - 1, word.start) in negation_spans(text.normalised)
        }
        self.contraries, self.names = cache(self._contraries), cache(self._other_names)

    def _contraries(self, word: str) -> list[str]:
        """Gives words that differ from it in a contrary sememe, or in a character that does."""
        found = set(self._flipped(word)).union(
            word[:at] + other + word[at + 1 :]
            for at, character in enumerate(word)
            for other in self._flipped(character)
        )
        fitting = (each for each in found if self._fits(each, word) and self._are_akin(each, word))
        return self._ranked(each for each in fitting if evidence(word, each, self._lexicon, 1).contrary)

    def synonyms(self, word: str) -> list[str]:
        """Gives words with its senses and a character of it. No nouns, as 牛肉 and 羊肉 have one sense."""
        senses = self._senses(word)
        if len(word) < 2 or not senses or not look_up(word).tag.startswith(("v", "a", "d")):
            return []
        found = (each for each in self._words_of[senses[0]] if set(each) & set(word))
        return self._ranked(
            each
            for each in found
            if self._fits(each, word)
            and self._senses(each) == senses
            and set.intersection(*(set(self._senses(rest)) for rest in differing(word, each)))
            and evidence(word, each, self._lexicon, 1).same_sense
        )

    def rivals(self, text: Text, word: EditableWord) -> list[str]:
        """Gives nouns or verbs that the corpus has in its context, and that mean something else."""
        ours, tag = self._sememes(word.form), look_up(word.form).tag
        if tag not in ("n", "v") or not ours or len(word.form) < 2 or not without_grammar(word.form):
            return []
        beside = (self._between[context].most_common(_RIVALS) for context in _contexts(text, word))
        return [
            each
            for each in dict.fromkeys(each for found in beside for each, _ in found)
            if look_up(each).tag == tag
            and len(each) == len(word.form)
            and set(each).isdisjoint(word.form)
            and without_grammar(each)
            and (theirs := self._sememes(each))
            and 3 * len(ours & theirs) <= min(len(ours), len(theirs))
        ]

    def names_of_kind(self, kind: str) -> list[str]:
        return self._names[kind]

    def some_names(self, word: str, chance: random.Random) -> list[str]:
        return chance.sample(self.names(word), min(len(self.names(word)), _OTHER_NAMES))

    def _other_names(self, word: str) -> list[str]:
        """Gives the corpus's other names of its kind. A person keeps the surname or the given name."""
        kind = self.kind_of_name(word)
        if kind != "person":
            # 英文 is 英语, and 广东省 is 广东.
            return [each for each in self._names[kind] if each[0] != word[0]] if kind else []
        mixed = (each for other in self._names[kind] for each in (other[0] + word[1:], word[:-1] + other[-1]))
        return [each for each in dict.fromkeys(mixed) if not sound_alike(each, word)]

    def slips(self, word: str) -> list[str]:
        """Gives the word with one character typed for another of its sound, where that is no word."""
        if len(word) < 2 or not look_up(word).frequency or is_name(word) or values(word):
            return []
        typed = (
            word[:at] + other + word[at + 1 :]
            for at, character in enumerate(word)
            for sound in sounds(character)[:1]
            for other in self._characters[sound][:_CHARACTERS_OF_A_SOUND]
        )
        return [
            each
            for each in typed
            if not (look_up(each).frequency or self._senses(each) or values(each) or negation_spans(each))
        ]

    def negations(self, word: str) -> list[str]:
        """Gives a verb or an adjective as the corpus negates it elsewhere."""
        can_be_negated = look_up(word).tag in ("v", "a")
        return [each for each in (f"不{word}", f"没{word}") if can_be_negated and each in self._negated]

    def kind_of_name(self, word: str) -> str | None:
        """The dictionary's tags are often wrong, so a lexicon that has the word must agree."""
        tag, senses = look_up(word).tag, self._senses(word)
        if len(word) < 2 or not is_name(word) or (senses and not any(is_proper([each]) for each in senses)):
            return None
        sememes = self._sememes(word)
        if "地方" in sememes or (tag == "ns" and not senses):
            return "country" if "国家" in sememes else "place"
        if len(word) == 3 and word[0] in SURNAMES and tag.startswith("nr"):
            return "person"
        return "language" if "语言" in sememes else None

    def are_peers(self, word: str, other: str) -> bool:
        """Tells whether two words are of one kind, so that each can take the other's role."""
        ours, theirs = self._role(word), self._role(other)
        return word != other and ours is not None and ours == theirs

    def _role(self, word: str) -> str | None:
        kind, senses = self.kind_of_name(word), self._senses(word)
        is_human = bool(senses) and all("人" in each and "部件" not in each for each in senses)
        if word in _PRONOUNS or (is_human and look_up(word).tag == "n"):
            return "person"
        return "place" if kind == "country" else kind

    def _senses(self, word: str) -> list[Sense]:
        return [self._sets[each] for each in self._lexicon.words.get(word, ())]

    def _sememes(self, word: str) -> Sense:
        return frozenset().union(*self._senses(word))

    def _flipped(self, word: str) -> list[str]:
        """Half of the senses must be contrary, or a word of many would have any other as its contrary."""
        votes = Counter(
            each
            for sense in self._senses(word)
            for sememe in sense
            for contrary in contraries(sememe)
            for each in self._words_of.get(sense - {sememe} | {contrary}, ())
            if len(each) == len(word)
        )
        return [
            each
            for each, count in votes.items()
            if 2 * count >= max(len(self._senses(word)), len(self._senses(each)))
            or are_of_one_series(word, each)
        ]

    def _are_akin(self, word: str, other: str) -> bool:
        """Contrary characters make 开心 and 关心 too, whose senses have nothing to do with each other."""
        ours, theirs = self._sememes(word), self._sememes(other)
        return not (ours and theirs) or bool(theirs & ours.union(*map(contraries, ours)))

    def _fits(self, other: str, word: str) -> bool:
        ours, theirs = look_up(word), look_up(other)
        is_used = theirs.frequency >= _COMMON or other in self._counts
        return other != word and is_used and len(other) == len(word) and ours.tag[:1] == theirs.tag[:1]

    def _ranked(self, words: Iterable[str]) -> list[str]:
        """Puts first those that the corpus uses most."""
        return sorted(words, key=lambda word: (-self._counts[word], -look_up(word).frequency, word))


def _contexts(text: Text, word: EditableWord) -> list[tuple[str, str]]:
    """Gives the two characters before a word and the two after it, where the text has them."""
    before, after = (
        text.normalised[max(word.start - 2, 0) : word.start],
        text.normalised[word.end : word.end + 2],
    )
    return [context for context in ((before, ""), ("", after)) if len("".join(context)) == 2]
