"""One turn of a conversation. The service keeps none, so the client tells it the menu that went before."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from letdgl.text.words.courtesy import core_span
from letdgl_faq.results import ANSWER, MOST_BRANCHES, NONE, SUGGEST
from letdgl_faq.scoring.small_talk import SMALL_TALK
from letdgl_faq.store.message_log import NONE_OF_THEM
from letdgl_faq.web.replies import worded
from letdgl_faq.web.service import FaqService

_YES = "是|对|嗯|没错|就是"  # not 好, which as often gives up
_END = "[的吧呀啊哦呢了嘛]*"
_NUMBER = re.compile(
    f"(?:(?:{_YES}|好)的?)*我?(?:问的是|想问|[选要]|是)?(?:第?([1-9一二三四五六七八九])|最后一)[个個条项号]?(?:问题)?{_END}"
)
_AGREEMENT = re.compile(f"(?:(?:{_YES})(?:这个|的)?)+{_END}|yes")
_ACKNOWLEDGEMENT = re.compile(f"好+{_END}|ok")
_REFUSAL = re.compile(
    f"(?:以上|这些|这几个|上面的?)?(?:都|全都?)?(?:不是|不对|没有)(?:这个|这些|我[想要]问的|我想?要的)?{_END}|no"
)
_LONGEST_CHOICE = 20


class Menu(NamedTuple):
    query: str
    labels: Mapping[int, str]  # by their numbers


class Reply(NamedTuple):
    """`verdict` is one of the three, or the kind of small talk."""

    text: str
    verdict: str
    suggestions: tuple[str, ...] = ()


async def reply_to(service: FaqService, message: str, menu: Menu | None) -> Reply:
    replies = service.index.contents.replies
    if menu and menu.labels and (picked := _after_a_menu(service, message, menu)):
        return picked
    answer = await service.ask(message, MOST_BRANCHES)
    if answer["is_match"]:
        return _answer(answer["results"][0]["question"], answer["answer"], replies)
    if answer["suggestions"]:
        return _menu({number: each["label"] for number, each in enumerate(answer["suggestions"], 1)}, replies)
    verdict = answer["cause"] if answer["cause"] in SMALL_TALK else NONE
    return Reply(worded(verdict, replies), verdict)


def _after_a_menu(service: FaqService, message: str, menu: Menu) -> Reply | None:
    replies, short = (
        service.index.contents.replies,
        unicodedata.normalize("NFKC", message[:_LONGEST_CHOICE]).lower(),
    )
    said = (
        "".join(filter(str.isalnum, short[slice(*core_span(short))]))
        if len(message) < _LONGEST_CHOICE
        else ""
    )
    label, is_guess = message.strip() if message.strip() in menu.labels.values() else None, False
    if found := _NUMBER.fullmatch(said):
        if (
            label := menu.labels.get(int(unicodedata.numeric(found[1])) if found[1] else max(menu.labels))
        ) is None:
            return _menu(menu.labels, replies)
    elif _AGREEMENT.fullmatch(said):
        label, is_guess = menu.labels[min(menu.labels)], len(menu.labels) > 1
    elif _REFUSAL.fullmatch(said):
        if service.recorder:
            service.recorder.note_pick(menu.query, NONE_OF_THEM)
        return Reply(worded(NONE, replies), NONE)
    elif _ACKNOWLEDGEMENT.fullmatch(said):
        return Reply(worded("thanks", replies), "thanks")
    if label is None:
        return None
    entry = service.pick(menu.query, label)
    reply = _answer(entry.wordings[0], entry.answer, replies)
    # A yes to several suggestions is taken for the first, so the customer must see which that is.
    return reply._replace(text=f"{label}\n{reply.text}") if is_guess and label not in reply.text else reply


def _answer(question: str, answer: str | None, replies: Mapping[str, str]) -> Reply:
    """A bare list of questions has no answers, so its question is the reply."""
    return Reply(worded(ANSWER, replies, question=question, answer=answer or question), ANSWER)


def _menu(labels: Mapping[int, str], replies: Mapping[str, str]) -> Reply:
    lines = "\n".join(f"{number}. {label}" for number, label in labels.items())
    return Reply(worded(SUGGEST, replies, suggestions=lines), SUGGEST, tuple(labels.values()))
