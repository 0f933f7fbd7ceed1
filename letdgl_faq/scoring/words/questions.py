"""The questions in a message that holds more than one."""

import re

from letdgl.text.editing import EditedText
from letdgl.text.words.classes import question_kinds, without_grammar
from letdgl.text.words.dictionary import find_words

_MOST_QUESTIONS = 3
_MOST_CHARACTERS = 200
_SHORTEST = 2
_JOINT = re.compile(
    r"(?P<joined>[\s,，?？;；。!！]*(?:另外|此外|顺便问?一?下?|再问一?下?|以及)|[\s,，?？;；。!！]+(?:还有|然后|还想问一?下?)"
    r"|(?<=[吗呢])还有)[\s,，]*|[\s,，?？;；。!！]+"
)


def questions_in(reading: EditedText) -> list[EditedText]:
    """Splits a message that has several questions. A clause that asks nothing joins its neighbour."""
    text, parts, start = reading.text[:_MOST_CHARACTERS], [], 0
    for joint in find_words(_JOINT, text):
        before, after = text[start : joint.start()], text[joint.end() :]
        is_apart = joint["joined"] or (question_kinds(before) and question_kinds(after))
        if is_apart and _has_subject(before) and _has_subject(after):
            parts.append(reading.part(start, joint.start()))
            start = joint.end()
        if len(parts) == _MOST_QUESTIONS:
            return parts
    return [*parts, reading.part(start, len(text))] if parts else []


def _has_subject(clause: str) -> bool:
    return sum(map(str.isalnum, without_grammar(clause))) >= _SHORTEST
