"""The verdicts in words, for clients that take only text."""

import re
from collections.abc import Container, Mapping
from typing import Literal

from letdgl_faq.faults import Fault

ReplyName = Literal["answer", "suggest", "none", "greeting", "thanks", "hand_off"]
DEFAULT_REPLIES = {
    "answer": "{answer}",
    "suggest": "您想问的是不是：\n{suggestions}\n请回复序号，或换个说法。",
    "none": "抱歉，这个问题我还不会回答。请换个说法，或联系人工客服。",
    "greeting": "您好，请问有什么可以帮您？",
    "thanks": "不客气。还有问题的话，请继续问我。",
    "hand_off": "我是自动回复的机器人，无法为您转接人工。",
}
_SLOTS = {"answer": ("{answer}", "{question}"), "suggest": ("{suggestions}",)}  # the first is required
_ANY_SLOT = re.compile(r"[{｛]\s*\w+\s*[}｝]")
_SLOT = re.compile(r"\{(answer|question|suggestions)\}")
_LISTED = re.compile(r"([1-9])\. (.{1,500})")
_MOST_LINES = 10


def offered(reply: str, labels: Container[str]) -> dict[int, str]:
    """Finds the labels that an earlier reply lists as suggestions, by their numbers."""
    lines = [(int(found[1]), found[2]) for found in _LISTED.finditer(reply)][:_MOST_LINES]
    # The keeper's own words may follow the last suggestion on its line.
    starts = ((number, rest[:end]) for number, rest in lines for end in range(1, len(rest) + 1))
    return {number: start for number, start in starts if start in labels}


def check_reply(name: str, reply: str) -> None:
    """Customers would see the braces of a slot that has no value."""
    slots = _SLOTS.get(name, ())
    if unknown := [each for each in _ANY_SLOT.findall(reply) if each not in slots]:
        raise Fault("bad_slot", f"{unknown[0]} has no value in this reply.", slot=unknown[0])
    if slots and slots[0] not in reply:
        raise Fault("no_slot", f"This reply must hold {slots[0]}.", slot=slots[0])


def worded(verdict: str, replies: Mapping[str, str], **values: str) -> str:
    """Fills the slots in one pass, so that braces in the keeper's answers stay text."""
    return _SLOT.sub(lambda slot: values.get(slot[1], ""), replies.get(verdict) or DEFAULT_REPLIES[verdict])
