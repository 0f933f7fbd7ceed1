"""How much it matters that one word stands in the place of another, and what tells so."""

import math
from typing import NamedTuple

from letdgl.lexicon.contraries import contraries
from letdgl.lexicon.lexicon import Lexicon, chinese_name
from letdgl.text.words.classes import are_of_one_series, is_name, question_kinds, without_grammar
from letdgl.text.words.dictionary import look_up, sound_alike
from letdgl.text.words.differences import differing
from letdgl.text.words.homophones import makes_sense
from letdgl.text.words.negation import negation_spans
from letdgl.text.words.values import are_alike, values

Sense = frozenset[str]

_PROPER = frozenset(("专", "姓", "特定牌子"))


class WordRelation(NamedTuple):
    """What is known of two words. Each is from 0 to 1, and the words' order changes none."""

    distance: float  # 1 less the cosine of their own vectors
    other_number: float
    negation: float
    other_roles: float  # one text is passive, and its doer is the other's object
    series: float  # they differ only in members of one series, as 甲肝 and 乙肝 do
    contrary: float
    other_name: float
    other_question: float
    grammar: float  # they differ only in particles, modal verbs and question words of one kind
    same_sense: float
    shared_sememes: float
    unshared_sememes: float  # the two add up to 1 when the lexicon has both words, and are 0 otherwise
    same_sound: float  # and one of them is no word
    homophones: float  # both are words, and the encoder, which has learnt from slips, puts them too near
    holds: float
    shared_characters: float
    things: float  # both are nouns


class Replacement(NamedTuple):
    log_odds: float  # that two texts which differ only in these words mean different things
    reason: str

    @property
    def weight(self) -> float:
        """It runs from 0 to 1. Above a half, the replacement more likely than not changes the meaning."""
        return 1 / (1 + math.exp(-self.log_odds))


# These log-odds were set by hand for the default encoder, with pairs that are one word apart in view.
# `python -m benchmarks.words` measures them, and prints the weights that a regression gives instead.
BIAS = -1.6
WEIGHTS = WordRelation(
    distance=4.8,
    other_number=4.0,
    negation=1.5,
    other_roles=4.0,
    series=2.5,
    contrary=1.3,
    other_name=1.3,
    other_question=0.6,
    grammar=-2.0,
    same_sense=-0.1,
    shared_sememes=-0.1,
    unshared_sememes=0.5,
    same_sound=-1.0,
    homophones=1.5,
    holds=-0.2,
    shared_characters=-0.9,
    things=0.7,
)
_FOR = {
    "other_number": "another number",
    "other_roles": "exchanged roles",
    "negation": "a negation",
    "contrary": "contrary sememes",
    "series": "another of a series",
    "other_name": "another name",
    "other_question": "another question",
    "homophones": "another word of that sound",
    "unshared_sememes": "other sememes",
}
_AGAINST = {
    "grammar": "only grammar",
    "same_sense": "the same sense",
    "same_sound": "the same sound",
    "holds": "one holds the other",
    "shared_sememes": "shared sememes",
}


def are_synonyms(word: str, other: str, lexicon: Lexicon) -> bool:
    """No nouns are, since HowNet gives 牛肉 and 羊肉 one sense."""
    if word not in lexicon.words or other not in lexicon.words:
        return False
    known = evidence(word, other, lexicon, 1)
    return bool(known.same_sense) and all(
        look_up(each).tag.startswith(("v", "a", "d")) for each in (word, other)
    )


def marks(known: WordRelation) -> float:
    """Gives how surely the two words exclude each other, however alike their uses are."""
    return max(known.other_number, known.other_roles, known.series, known.contrary, known.other_name)


def weighed(known: WordRelation) -> Replacement:
    log_odds = BIAS + sum(weight * each for weight, each in zip(WEIGHTS, known, strict=True))
    is_marked = marks(known) == 1 or known.negation
    reasons, otherwise = (
        (_FOR, "another meaning") if log_odds > 0 or is_marked else (_AGAINST, "close in meaning")
    )
    return Replacement(
        log_odds, next((why for name, why in reasons.items() if getattr(known, name) > 0.5), otherwise)
    )


def evidence(word: str, other: str, lexicon: Lexicon, cosine: float) -> WordRelation:
    numbers = [[value.key for value in values(each)] for each in (word, other)]
    negated = [len(negation_spans(each)) % 2 for each in (word, other)]
    asked = [question_kinds(each) for each in (word, other)]
    one, two = without_grammar(word), without_grammar(other)
    is_grammar = one == two
    if is_grammar or not (one and two):
        one, two = word, other
    ours, theirs = _senses(one, lexicon), _senses(two, lexicon)
    overlap = max((len(a & b) / len(a | b) for a in ours for b in theirs), default=None)
    ends = differing(one, two)
    is_series = are_of_one_series(*ends) or are_of_one_series(*differing(word, other))
    is_contrary = overlap != 1 and (
        _are_contrary(ours, theirs) or _are_contrary(*(_senses(each, lexicon) for each in ends))
    )
    names = [is_name(each) or is_proper(senses) for each, senses in ((one, ours), (two, theirs))]
    entries = [look_up(one), look_up(two)]
    is_other_number = all(numbers) and not (
        len(numbers[0]) == len(numbers[1]) and all(map(are_alike, *numbers))
    )
    is_other_question = all(asked) and asked[0].isdisjoint(asked[1])
    differs = is_other_number or is_series or negated[0] != negated[1]
    sounds_alike = not (differs or any(names)) and one != two and sound_alike(one, two)
    are_words = sounds_alike and len(one) > 1 and makes_sense(one, two) and makes_sense(two, one)
    holds = one in two or two in one
    return WordRelation(
        distance=min(max(1 - cosine, 0), 1),
        other_number=is_other_number,
        negation=negated[0] != negated[1],
        other_roles=0,
        series=is_series,
        contrary=is_contrary,
        other_name=0 if holds else (any(names) + all(names)) / 2,
        other_question=is_other_question,
        grammar=is_grammar and not (differs or is_other_question),
        same_sense=overlap == 1 and not (differs or any(names)),
        shared_sememes=0 if overlap is None or differs or any(names) else overlap,
        unshared_sememes=0 if overlap is None else 1 - overlap,
        same_sound=sounds_alike and not are_words,
        homophones=sounds_alike and are_words and overlap != 1,
        holds=holds and not differs and not is_grammar,
        shared_characters=0 if differs or is_grammar else len(set(one) & set(two)) / len(set(one) | set(two)),
        things=all(entry.tag.startswith("n") for entry in entries),
    )


def _senses(word: str, lexicon: Lexicon) -> list[Sense]:
    return [frozenset(map(chinese_name, sense)) for sense in lexicon.senses(word)]


def is_proper(senses: list[Sense]) -> bool:
    return bool(senses) and all(sense & _PROPER for sense in senses)


def _are_contrary(ours: list[Sense], theirs: list[Sense]) -> bool:
    return any(not contraries(sememe).isdisjoint(b - a) for a in ours for b in theirs for sememe in a - b)
