"""What an FAQ gives back. docs/json.md describes every key."""

from typing import Final, Literal, NotRequired, TypedDict

Verdict = Literal["answer", "suggest", "none"]
ANSWER: Final = "answer"
SUGGEST: Final = "suggest"
NONE: Final = "none"
HAND_OFF: Final = "hand_off"
SUGGESTIONS = 3
MOST_BRANCHES = 9  # the entries that are offered when all of them have the very question


class Lead(TypedDict):
    text: str
    lead: float


class WordTerm(TypedDict):
    side: str
    text: str
    start: int
    end: int
    term: float
    is_corrected: bool


class Suggestion(TypedDict):
    entry: int
    id: str
    question: str
    label: str
    answer: str | None


class Result(Suggestion):
    """One entry's score for a query. The last five keys are there only when reasons were asked for."""

    wording: str
    extra: dict[str, str]
    score: float
    is_exact: bool
    logit: NotRequired[float]
    base: NotRequired[float]
    check: NotRequired[float]
    words: NotRequired[list[WordTerm]]
    behind_on: NotRequired[list[Lead]]


class Answer(TypedDict):
    query: str
    verdict: Verdict
    is_match: bool
    answer: str | None
    suggestions: list[Result]
    reason: str
    cause: str
    difference: dict[str, str | None] | None
    threshold: float
    results: list[Result]


def outcome(answer: Answer) -> str:
    """Gives what a message is logged and counted as: its verdict, or a request for a person."""
    return HAND_OFF if answer["cause"] == HAND_OFF else answer["verdict"]


class ReviewItem(TypedDict):
    text: str
    stands_for: int
    was_rejected: bool
    suggestions: list[Suggestion]


class Topic(TypedDict):
    question: str
    size: int
    keywords: list[str]
    examples: list[str]
    rows: list[int]
