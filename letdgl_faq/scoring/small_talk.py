"""The messages that ask the FAQ nothing: a greeting, thanks, or a request for a person."""

import re

from letdgl.text.words.courtesy import core_span, kind_of_courtesy
from letdgl.text.words.dictionary import find_words

SMALL_TALK = ("greeting", "thanks", "hand_off")
_HAND_OFF = re.compile(
    "(?:我[要想]|[请能]|可以|麻烦|[帮给]我|快点?)*"
    "(?:(?:转接?到?|找|接|叫|换|联系)(?:一?个|一?下)?(?:人工|真人|客服)|人工|真人)(?:客服|服务)?来?[吗吧]?"
)
_PERSON = re.compile("(?:人工|真人)(?!智能|费)|客服")
_LONGEST = 32


def is_about_a_person(wording: str) -> bool:
    return any(find_words(_PERSON, wording))


def small_talk(normalised: str) -> str | None:
    if len(normalised) > _LONGEST:
        return None
    is_hand_off = _HAND_OFF.fullmatch(normalised[slice(*core_span(normalised))])
    return "hand_off" if is_hand_off else kind_of_courtesy(normalised)
