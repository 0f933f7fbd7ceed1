"""The names that people give their columns, in English and Chinese."""

import re
import unicodedata

_STEM = (
    "(?:text|txt|sentence|sent|sen|s|question|ques|q|query|string|str|seq|title|input|x"
    "|句子|语句|句|问题|问句|问法|文本|标题|問題|問句)"
)
FIRST_TEXT = re.compile(f"{_STEM}(?:1|a|one|left|一|甲)|(?:first|left|第一个?){_STEM}|a|left")
SECOND_TEXT = re.compile(f"{_STEM}(?:2|b|two|right|二|乙)|(?:second|right|第二个?){_STEM}|b|right")

_ASKED = re.compile(
    "query|userquery|userquestion|premise|source|src|anchor|original"
    "|查询|提问|原句|原文|原问题|前提|(?:用户|客户)(?:问|问题|问句|问法|提问|输入)"
)
_QUESTION = re.compile("questions?|q|问题|問題|问句|问|常见问题|问题描述|问题内容")
_TEXT = re.compile("texts?|sentences?|文本|句子|语句")
_STANDARD = re.compile("(?:standard|faq)(?:question|query)|faq|(?:标准|知识库|faq)(?:问|问题|问句|问法)")
_COMPARED = re.compile(
    "hypothesis|target|tgt|candidate|paraphrase|title|doc|document|passage|content|textpair|similarquestion"
    "|标题|内容|假设|候选|(?:相似|候选|扩展|匹配|改写|对比)(?:问|问题|问句|问法|句|文本)"
)
ANSWER = re.compile("answers?|reply|response|答案|回答|回复|答|标准答案")

# Of two texts that are not numbered, the one named earlier here is the first.
UNNUMBERED_TEXTS = (_ASKED, _QUESTION, _TEXT, _STANDARD, _COMPARED, ANSWER)
# The text of an FAQ list, best name first.
ENTRY_TEXTS = (_STANDARD, _QUESTION, _TEXT, _ASKED, _COMPARED)

LABEL = re.compile("labels?|goldlabel|gold|标签|標籤|类标")
# These say that a row is a header, but may also hold other things than labels.
LABEL_LIKE = re.compile(
    "(?:is)?(?:duplicate|match|similar|same|paraphrase)|class|y|标注|标注结果|结果|是否.{1,4}"
)
SCORE = re.compile("score|similarity|sim|相似度|分数|得分")
NEVER_LABEL = re.compile(
    r"(?:|q|pair|row|user|question|query|text|sentence|gu|u)id[12ab]?|idx|index|no|row|unnamed:\d+|序号|编号|行号"
    "|pred|predicted|prediction|predictedlabel|probability|预测|fold|split"
)

_KNOWN = (FIRST_TEXT, SECOND_TEXT, *UNNUMBERED_TEXTS, LABEL, LABEL_LIKE, SCORE, NEVER_LABEL)


def plain_name(name: str) -> str:
    """`Text A`, `text_a` and ` TEXT-A ` are one name."""
    return re.sub(r"[\s_\-.#*]", "", unicodedata.normalize("NFKC", name).casefold())


def is_known_name(name: str) -> bool:
    plain = plain_name(name)
    return any(pattern.fullmatch(plain) for pattern in _KNOWN)


def columns_named(pattern: re.Pattern[str], header: list[str] | None) -> list[int]:
    return [index for index, name in enumerate(header or []) if pattern.fullmatch(plain_name(name))]


def distinct_names(header: list[str]) -> list[str]:
    """Number the repeats (`score`, `score_2`), so that the names can be keys."""
    distinct: list[str] = []
    for name in header:
        candidate, number = name, 1
        while candidate in distinct or (number > 1 and candidate in header):
            number += 1
            candidate = f"{name}_{number}"
        distinct.append(candidate)
    return distinct
