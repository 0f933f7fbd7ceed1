"""Rows from questions and answers written as a document: Markdown, or lines marked 问： and 答：."""

import logging
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from letdgl.errors import LetdglError
from letdgl.tables.formats.cells import Row, Table
from letdgl.tables.formats.column_names import is_known_name

logger = logging.getLogger(__name__)

QUESTION_WORD = re.compile(
    r"[?？吗嗎呢么麼怎几幾哪啥谁]|如何|为何|何时|多[少久长大远]|[是能可]否|([一-鿿])[不没]\1"
)
_NUMBERING = r"(?:\d+(?:\.\d+)*[.、．)）](?!\d)|\d+(?:\.\d+)+\s|[一二三四五六七八九十]+、)?\s*+"
_QUESTION_MARK = re.compile(
    rf"\s*+{_NUMBERING}(?:Q|Question|问|問|问题|問題)\s*+(?:\d*\s*[:：]|\d+[.、])\s*", re.I
)
_ANSWER_MARK = re.compile(
    r"(?:^|(?<=[\s?？]))(?:\*\*)?(?:A|Answer|答|答案|回答)\d*(?:\*\*)?\s*[:：](?:\*\*(?=\s))?", re.I
)
_ENDS_IN_A_QUESTION = re.compile(r"[?？吗][^\w?？\n]*$", re.MULTILINE)
_HTML_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|br|img|su[bp]|code|mark)\b[^<>]*>|<!--[^<>]*>")
_BELOW_HEADINGS = 7


class _Heading(NamedTuple):
    start: int  # its lines, from 0
    end: int
    level: int
    text: str

    @property
    def asks(self) -> bool:
        return self.level == _BELOW_HEADINGS or bool(QUESTION_WORD.search(self.text))


def read_marked_lines(source: str, lines: list[str]) -> Table | None:
    """Gives None unless the text opens with marked questions, and marks their answers."""
    marks = [(at, mark) for at, line in enumerate(lines) if (mark := _QUESTION_MARK.match(line))]
    if not marks or 2 * sum(bool(_ANSWER_MARK.search(line)) for line in lines) < len(marks):
        return None
    if sum(bool(line.strip()) for line in lines[: marks[0][0]]) > len(marks) + 2:  # more than a preface
        return None
    headings = [_Heading(at, at + 1, _BELOW_HEADINGS, lines[at]) for at, _ in marks]
    return _tabulate(source, lines, headings)


def read_markdown(source: str, lines: list[str]) -> Table:
    """A heading is a question, and the text below it is its answer. A table may hold them instead."""
    lines = [line.rstrip() + "\n" for line in lines]
    if lines and lines[0] == "---\n":  # front matter, whose last line would read as a heading
        end = next((at for at, line in enumerate(lines) if at and line == "---\n"), -1)
        lines = ["\n"] * (end + 1) + lines[end + 1 :]
    # A lone * is more often a product than emphasis. Beside # headings, --- only parts entries.
    has_hashes = any(re.match("#+ ", line) for line in lines)
    parser = MarkdownIt().enable("table").disable(["emphasis", *["lheading"] * has_hashes])
    tree = SyntaxTreeNode(parser.parse("".join(lines)))
    headings = list(_headings(tree, lines))
    rows = [row for node in tree.children if node.type == "table" for row in _table_rows(node)]
    if rows and not any(heading.asks for heading in headings):
        return Table(source, "line", rows)
    table = _tabulate(source, lines, headings)
    n_with_questions = sum(bool(_ENDS_IN_A_QUESTION.search(row.cells[1])) for row in table.rows)
    is_unread = not table.rows and any(map(str.strip, lines))
    if is_unread or (2 * n_with_questions > len(table.rows) and not any(each.asks for each in headings)):
        raise LetdglError(
            f"{source}: the questions in this Markdown are not headings. "
            "Begin each question's line with ## and a space, and put its answer below it."
        )
    return table


def _headings(tree: SyntaxTreeNode, lines: list[str]) -> Iterator[_Heading]:
    """Yield the headings, and the lines that stand for one: a question that is marked or in bold."""
    above = None
    for node in tree.walk():
        if node.type == "heading" and node.map:
            yield (above := _Heading(*node.map, int(node.tag[1]), _plain_text(node)))
        elif node.type == "paragraph" and node.map:
            for at in range(*node.map):
                line = re.sub(r"^\s*(?:[-*+>]|\d+\.)\s+", "", lines[at]).strip()
                is_bold = re.fullmatch(r"\*\*[^*]+\*\*", line)
                text = line.replace("**", "")
                if is_bold and above and above.asks and "".join(lines[above.end : at]).strip():
                    is_bold = None  # it lies within that question's answer
                if _QUESTION_MARK.match(text) or (is_bold and QUESTION_WORD.search(text)):
                    above = None
                    yield _Heading(at, at + 1, _BELOW_HEADINGS, text)


def _plain_text(node: SyntaxTreeNode) -> str:
    parts = (each.content for each in node.walk() if each.type in ("text", "code_inline", "html_inline"))
    text = _HTML_TAG.sub("", "".join(parts)).replace("**", "").strip()
    return re.sub(r"^(\*|_{1,2})([^*_]+)\1$", r"\2", text)


def _table_rows(table: SyntaxTreeNode) -> list[Row]:
    found = [node for node in table.walk() if node.type == "tr"]
    rows = [Row(tr.map[0] + 1, [cell.children[0].content for cell in tr.children]) for tr in found if tr.map]
    return rows if any(map(is_known_name, rows[0].cells)) else []


def _tabulate(source: str, lines: list[str], headings: list[_Heading]) -> Table:
    """A heading above questions is their category. Other headings under a question belong to its answer."""
    starts = [heading.start for heading in headings] + [len(lines)]
    rows: list[Row] = []
    categories: list[_Heading] = []
    index = 0
    while index < len(headings):
        heading = headings[index]
        later = (headings[at] for at in range(index + 1, len(headings)))
        under = list(takewhile(lambda each: each.level > heading.level, later))  # noqa: B023
        categories = [each for each in categories if each.level < heading.level]
        has_text = bool("".join(lines[heading.end : starts[index + 1]]).strip())
        is_title = len(under) == len(headings) - 1
        is_group = any(each.asks for each in under) or (not heading.asks and (not has_text or is_title))
        index += 1 if is_group else 1 + len(under)
        if not is_group or (heading.asks and has_text):
            category = categories[-1].text if categories else ""
            cells = _question_and_answer(heading.text, "".join(lines[heading.end : starts[index]]))
            rows.append(Row(heading.start + 1, [*cells, category]))
        elif has_text:
            logger.info("%s: the text under line %d is no answer, and is left out.", source, heading.end)
        if is_group and not is_title:
            categories.append(heading)
    header = ["question", "answer", "category" if any(row.cells[2] for row in rows) else ""]
    return Table(source, "line", rows, header)


def _question_and_answer(heading: str, below: str) -> tuple[str, str]:
    """Take off the numbering and the marks. A marked answer may begin on its question's line."""
    mark = _QUESTION_MARK.match(heading) or re.match(_NUMBERING, heading)
    question, *same_line = _ANSWER_MARK.split(heading[mark.end() if mark else 0 :], maxsplit=1)
    answer = ("".join(same_line).rstrip() + "\n" + below).strip()
    if mark := _ANSWER_MARK.match(answer):
        answer = answer[mark.end() :].replace("**", "", mark[0].count("**") % 2)
    above, line_break, last_line = answer.rpartition("\n")
    ends_in_a_rule = line_break and re.fullmatch(r"-{3,}|\*{3,}", last_line.strip())
    return question.strip(), (above if ends_in_a_rule else answer).strip()
