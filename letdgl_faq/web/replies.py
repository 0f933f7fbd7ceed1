"""The three verdicts in words, for clients that take only text."""

import re
from collections.abc import Mapping

from letdgl_faq.results import Answer
from letdgl_faq.store.contents import Contents

DEFAULT_REPLIES = {
    "answer": "{answer}",
    "suggest": "您想问的是不是：\n{suggestions}\n请回复序号，或换个说法。",
    "none": "抱歉，这个问题我还不会回答。请换个说法，或联系人工客服。",
}
REQUIRED_SLOT = {"answer": "{answer}", "suggest": "{suggestions}"}
_SLOT = re.compile(r"\{(answer|question|suggestions)\}")
_LISTED = re.compile(r"([123])\. (.{1,500})")
_MOST_LINES = 10
_CHOICE = re.compile(r"\W*+(?:选|第)?\s*+([123１２３一二三①②③])\s*+[个個条项号]?\W*")
_CHOICES = "123１２３一二三①②③"


def worded(answer: Answer, replies: Mapping[str, str]) -> str:
    """Puts an answer into words, by the `replies` that the keeper has set or else the default ones."""
    if answer["verdict"] == "answer":
        return worded_answer(answer["results"][0]["question"], answer["answer"], replies)
    lines = [_line(number, each["question"]) for number, each in enumerate(answer["suggestions"], 1)]
    return _filled(answer["verdict"], replies, suggestions="\n".join(lines))


def worded_answer(question: str, answer: str | None, replies: Mapping[str, str]) -> str:
    """A bare list of questions has no answers, so its question is the reply."""
    return _filled("answer", replies, question=question, answer=answer or question)


def chosen_number(message: str) -> int | None:
    """Reads the number in a message such as 2 or 第二个."""
    found = _CHOICE.fullmatch(message) if len(message) < 20 else None
    return _CHOICES.index(found[1]) % 3 + 1 if found else None


def offered(reply: str, contents: Contents) -> dict[int, str]:
    """Finds the questions that an earlier reply lists as suggestions, by their numbers."""
    lines = [(int(found[1]), found[2]) for found in _LISTED.finditer(reply)][:_MOST_LINES]
    if not lines:
        return {}
    shown = {" ".join(entry.wordings[0].split()): entry.wordings[0] for entry in contents.entries}
    listed = {}
    for number, rest in lines:
        # The keeper's own words may follow the last suggestion on its line.
        if end := next((end for end in range(len(rest), 0, -1) if rest[:end] in shown), None):
            listed[number] = shown[rest[:end]]
    return listed


def _line(number: int, question: str) -> str:
    return f"{number}. {' '.join(question.split())}"


def _filled(verdict: str, replies: Mapping[str, str], **values: str) -> str:
    """Fills the slots in one pass, so that braces in the keeper's answers stay text."""
    return _SLOT.sub(
        lambda slot: values.get(slot[1], slot[0]), replies.get(verdict) or DEFAULT_REPLIES[verdict]
    )
