"""One turn of a conversation. The service keeps none, so the client tells it the menu that went before."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal, NamedTuple

from letdgl.text.words.courtesy import core_span
from letdgl_faq.results import ANSWER, HAND_OFF, MOST_BRANCHES, NONE, SUGGEST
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
    is_answered: bool = False  # whether the customer has chosen from it already


class Reply(NamedTuple):
    """`verdict` is one of the three, or the kind of small talk. `menu` is the one that is open after it."""

    text: str
    verdict: str
    suggestions: tuple[str, ...] = ()
    menu: Menu | None = None


def choice_in(message: str, menu: Menu) -> int | Literal["yes", "no", "thanks"] | None:
    """Tells what a message says to a menu, such as a number. It gives None for a new question."""
    if picked := [number for number, label in menu.labels.items() if label == message.strip()]:
        return picked[0]
    if not menu.labels or len(message) >= _LONGEST_CHOICE:
        return None
    plain = unicodedata.normalize("NFKC", message).lower()
    said = "".join(filter(str.isalnum, plain[slice(*core_span(plain))]))
    if found := _NUMBER.fullmatch(said):
        return int(unicodedata.numeric(found[1])) if found[1] else max(menu.labels)
    # After an answer, 是的 and 没有了 end the conversation.
    if _AGREEMENT.fullmatch(said):
        return "thanks" if menu.is_answered else "yes"
    if _REFUSAL.fullmatch(said):
        return "thanks" if menu.is_answered and said.startswith("没有") else "no"
    return "thanks" if _ACKNOWLEDGEMENT.fullmatch(said) else None


async def reply_to(service: FaqService, message: str, menu: Menu | None) -> Reply:
    replies = service.index.contents.replies
    if menu and (choice := choice_in(message, menu)):
        return _chosen(service, choice, menu)
    answer = await service.ask(message, MOST_BRANCHES)
    if answer["is_match"]:
        return _answer(answer["results"][0]["question"], answer["answer"], replies)
    verdict = answer["cause"] if answer["cause"] in SMALL_TALK else NONE
    if not answer["suggestions"]:
        return Reply(worded(verdict, replies), verdict)
    reply = _offering(
        Menu(message, dict(enumerate((each["label"] for each in answer["suggestions"]), 1))), replies
    )
    if verdict == HAND_OFF:
        return reply._replace(text=f"{worded(verdict, replies)}\n{reply.text}", verdict=verdict)
    return reply


def _chosen(service: FaqService, choice: int | str, menu: Menu) -> Reply:
    replies, answered = service.index.contents.replies, menu._replace(is_answered=True)
    if choice == "thanks":
        return Reply(worded("thanks", replies), "thanks", menu=answered)
    label = menu.labels.get(choice if isinstance(choice, int) else min(menu.labels))
    if label is None:
        return _offering(menu, replies)
    entry = None if choice == "no" else service.index.contents.entries.get(service.ids_by_label()[label])
    if service.recorder:
        service.recorder.note_pick(menu.query, label if entry else NONE_OF_THEM)
    if entry is None:
        return Reply(worded(NONE, replies), NONE, menu=answered)
    reply = _answer(entry.wordings[0], entry.answer, replies)._replace(menu=answered)
    # A yes to several suggestions is taken for the first, so the customer must see which that is.
    is_guess = choice == "yes" and len(menu.labels) > 1 and label not in reply.text
    return reply._replace(text=f"{label}\n{reply.text}") if is_guess else reply


def _answer(question: str, answer: str | None, replies: Mapping[str, str]) -> Reply:
    """A bare list of questions has no answers, so its question is the reply."""
    return Reply(worded(ANSWER, replies, question=question, answer=answer or question), ANSWER)


def _offering(menu: Menu, replies: Mapping[str, str]) -> Reply:
    lines = "\n".join(f"{number}. {label}" for number, label in menu.labels.items())
    return Reply(worded(SUGGEST, replies, suggestions=lines), SUGGEST, tuple(menu.labels.values()), menu)
