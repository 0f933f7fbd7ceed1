"""The names that people give their columns, in English and Chinese."""

import re
import unicodedata
from itertools import count

_STEM = (
    "(?:text|txt|sentence|sent|sen|s|question|ques|q|query|string|str|seq|title|input|x"
    "|句子|语句|句|问题|问句|问法|文本|标题|問題|問句)"
)
FIRST_TEXT = re.compile(f"{_STEM}(?:1|a|one|left|一|甲)|(?:first|left|1|第一个?){_STEM}|a|left")
SECOND_TEXT = re.compile(f"{_STEM}(?:2|b|two|right|二|乙)|(?:second|right|2|第二个?){_STEM}|b|right")
THIRD_TEXT = re.compile(f"{_STEM}(?:3|c|three|三|丙)|(?:third|3|第三个?){_STEM}|c")

ASKED = re.compile(
    "query|userquery|userquestion|premise|source|src|anchor|original"
    "|查询|提问|原句|原文|原问题|前提|(?:用户|客户|测试)(?:问|问题|问句|问法|提问|输入)"
)
_QUESTION = re.compile("questions?|q|问题|問題|问句|问|常见问题|问题描述|问题内容")
_TEXT = re.compile("texts?|sentences?|文本|句子|语句")
_STANDARD = re.compile("(?:standard|faq)(?:question|query)|faq|(?:标准|知识库|faq)(?:问|问题|问句|问法)")
_WORDING = "(?:问|问题|问句|问法|句|文本)"
_COMPARED = re.compile(
    "hypothesis|target|tgt|candidate|paraphrase|title|doc|document|passage|content|textpair|similarquestion"
    f"|标题|内容|假设|候选|(?:相似|候选|扩展|匹配|改写|对比){_WORDING}"
)
ANSWER = re.compile(
    "(?:right|correct|expected|standard)?answers?|reply|replies|response|output|completion|答"
    "|(?:标准|正确|期望|参考|默认|问题|机器人|客服)?(?:答案|回答|回复|回覆|答复|解答)(?:内容)?|分段内容"
)
_NUMBER = r"(?:\d+|[一二三四五六七八九十]+)?"
# These name the answer only beside a question. Elsewhere they name a text.
ANSWER_LIKE = re.compile("a|content|内容")
NUMBERED_QUESTION = re.compile(r"(?:question|q|问题|问法|问句)(?:\d+|[一二三四五六七八九十])")
SIMILAR = re.compile(
    f"(?:(?:相似|类似|相近|同义|扩展|扩充|其他|其它)(?:{_WORDING}|問|問題|問法)(?:列表)?"
    f"|(?:similar|alternat(?:iv)?e|extended|other)(?:questions?|quer(?:y|ies)|wordings?)|paraphrases){_NUMBER}"
)
POSITIVE = re.compile(f"(?:pos|positives?|positive(?:texts?|passages?)|正例|正样本){_NUMBER}")
NEGATIVE = re.compile(
    f"(?:(?:hard)?(?:negs?|negatives?|negative(?:texts?|passages?))|难?负例|难?负样本){_NUMBER}"
)

MESSAGE = re.compile(
    "(?:user|customer|visitor|chat)?(?:messages?|msg|utterance)(?:text|content|body)?"
    "|(?:用户|客户|顾客|买家|访客|聊天|对话|会话)?(?:消息|訊息|留言|咨询)(?:内容|文本|记录)?"
    "|(?:聊天|对话|会话|提问)(?:内容|记录)|消息message|strcontent"
)

INSTRUCTION = re.compile("instruction|prompt")
INPUT = re.compile("input")

# Of two texts that are not numbered, the one named earlier here is the first.
UNNUMBERED_TEXTS = (ASKED, INSTRUCTION, INPUT, _QUESTION, _TEXT, _STANDARD, _COMPARED, ANSWER)
# The text of an FAQ list, best name first.
QUESTIONS = (_STANDARD, _QUESTION, _TEXT, ASKED, INSTRUCTION, INPUT)
ENTRY_TEXTS = (*QUESTIONS, MESSAGE, re.compile("title|标题"), _COMPARED)

LABEL = re.compile("labels?|goldlabel|gold|标签|標籤|类标")
# These say that a row is a header, but may also hold other things than labels.
LABEL_LIKE = re.compile(
    "(?:is)?(?:duplicate|match|similar|same|paraphrase)|class|y|标注|标注结果|结果"
    "|是否(?:相似|匹配|相同|同义|一致|重复|相关|等价)"
)
# These are labels themselves, such as "not_duplicate", and some name their column too.
MATCH_NAME = re.compile(
    "(?P<negation>not?|non|un|dis|mis|in|不|非)?"
    "(?:(?P<same>similar|same|match(?:ed|ing)?|duplicate|equivalent|paraphrase|pos(?:itive)?"
    "|相似|相同|匹配|同义|重复|一致|等价)|different|neg(?:ative)?)"
)
SCORE = re.compile("score|similarity|sim|grade|rating|相似度|分数|得分|评分")
PREDICTION = re.compile("pred|predicted|prediction|predictedlabel|probability|预测")
NEVER_LABEL = re.compile(
    r"(?:|[12]|q|pair|row|user|question|query|text|sentence|gu|u)id[12ab]?|idx|index|no|row|unnamed:\d+"
    f"|序号|编号|行号|fold|split|{PREDICTION.pattern}"
)
# What labelling tools note of who gave a label, and when.
BOOKKEEPING = re.compile(
    "(?:annotat(?:or|ion)|worker|rater|reviewer|task)(?:id)?|leadtime|标注(?:人|员|者|人员)"
)
ROW_NUMBER = re.compile(f"{NEVER_LABEL.pattern}|(?:faq|问题)(?:id|编号)|column1|")
TIMESTAMP = re.compile(
    "(?:created?|updated?|modified)(?:at|time|date)?|date|timestamp|(?:创建|添加|更新|修改)(?:时间|日期)|日期"
)
NOTE = re.compile(
    "categor(?:y|ies)|tags?|links?|url|notes?|remarks?|status|author"
    "|(?:[一二三]级|问题|所属)?(?:分类|类别|类目|类型)|链接|网址|备注|状态|作者|创建人|负责人"
)
_TEXTS = (FIRST_TEXT, SECOND_TEXT, *UNNUMBERED_TEXTS, SIMILAR, POSITIVE, NEGATIVE, MESSAGE)

# What unknown names look like. Texts may look so too, so these alone never make a header.
ENGLISH_SHAPE = re.compile(r"[A-Za-z][\w .()-]{0,30}", re.ASCII)
CHINESE_SHAPE = re.compile(r"\w{0,4}(问题|问句|问法|句子?|文本|标题|内容|名称|描述|列|字段)[\dab一二甲乙]?")


def plain_name(name: str) -> str:
    """`Text A`, `text_a` and ` TEXT-A ` are one name."""
    return re.sub(r"[\s_\-.#*]", "", unicodedata.normalize("NFKC", name).casefold()).removesuffix(":")


def has_name(name: str, *patterns: re.Pattern[str]) -> bool:
    """Tells whether a pattern fits the name, apart from a closing note in brackets."""
    plain = plain_name(name)
    bare = re.split(r"[(\[【]", plain)[0] if plain.endswith((")", "]", "】")) else plain
    return any(pattern.fullmatch(bare) for pattern in patterns)


def is_known_name(name: str) -> bool:
    return has_name(name, *_TEXTS, LABEL, LABEL_LIKE, SCORE, NEVER_LABEL)


def distinct_names(header: list[str]) -> list[str]:
    """Number the repeats (`score`, `score_2`), so that the names can be keys."""
    taken, last_numbers, distinct = set(header), dict[str, int](), []
    for name in header:
        if name in last_numbers:
            last_numbers[name] = next(n for n in count(last_numbers[name] + 1) if f"{name}_{n}" not in taken)
            distinct.append(f"{name}_{last_numbers[name]}")
        else:
            last_numbers[name] = 1
            distinct.append(name)
    return distinct
