"""The demo's chapters on a sample FAQ and its log, which are model-written and model-labelled."""

from pathlib import Path
from typing import Any

from letdgl.demo.walkthrough import Chapter
from letdgl.tables.formats.writing import write_table
from letdgl_faq.sheets.queries import read_queries


def _reply(reply: dict[str, Any]) -> str:
    if reply["is_match"]:
        return f"Answer: {reply['answer']}"
    if reply["suggestions"]:
        questions = " / ".join(each["question"] for each in reply["suggestions"])
        return f"Did you mean: {questions}? {reply['reason']}"
    return f"No answer. {reply['reason']}"


def _decide(messages: list[dict[str, Any]]) -> str:
    """Plays the keeper, from the answers beside the sample's log."""
    answers = {query.text: query.answer for query in read_queries(Path("log.tsv"))}
    asked = [message["text"] for message in messages]
    write_table(Path("decisions.csv"), ["message", "decision"], [(text, answers[text]) for text in asked])
    return f"{'、'.join(asked[:4])}, and {len(asked) - 4} more. They are decided in decisions.csv."


def _learnt(report: dict[str, Any]) -> str:
    return f"{report['decided']} messages have their entry, and {report['not_covered']} are not covered."


_ANSWERING = [
    ("faq build faq.tsv --out faq", None),
    ("faq ask faq 退款几天才能到账", _reply),
    ("faq ask faq 华为手机保修多久", _reply),
    ("faq ask faq 你们招不招兼职", _reply),
]
_LEARNING = [
    ("faq build faq.tsv --log log.tsv --out taught-faq", None),
    ("faq ask taught-faq 请问可以包邮吗", _reply),
    ("faq review taught-faq", _decide),
    ("faq learn taught-faq decisions.csv", _learnt),
    ("faq ask taught-faq 请问可以包邮吗", _reply),
]
CHAPTERS = [
    Chapter("An FAQ answers, asks back or says no", _ANSWERING, Path(__file__).parent),
    Chapter("It learns from its customers' messages", _LEARNING, made_anew=["taught-faq"]),
]
