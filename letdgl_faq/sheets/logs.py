"""Reading customers' messages from the logs that other tools export."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.limits import MAX_TEXT_CHARACTERS
from letdgl.tables.columns import text_column, wanted_columns
from letdgl.tables.formats import column_names as names
from letdgl.tables.formats.cells import Table, cell_text, parse_label, shorten
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source, read_tables
from letdgl.tables.headers import find_header
from letdgl_faq.faults import Fault
from letdgl_faq.limits import MAX_LOG_BYTES, MAX_LOG_ROWS
from letdgl_faq.sheets.transcripts import Turn, json_turns, transcript_turns

log = logging.getLogger("letdgl.faq")

_FLAG = "--log-column COLUMN"
_SPEAKER = re.compile(
    "role|sender|speaker|from|author|direction|角色|身份|发送[方者人]|发言[方者人]|说话人|消息来源"
)
_IS_OURS = re.compile(
    "(?:is|from|by)(?:sender|send|self|me|staff|agent|bot)|(?:waiter|staff|agent|seller)sen[dt]|是否(?:客服|坐席|本人)(?:发送)?"
)
_NICKNAME = re.compile("nickname|username|昵称|用户名")
_ATTACHMENT = re.compile(r"<(?:\?xml|msg\b|sysmsg\b)|(?:[\[【](?:图片|表情|语音|视频|文件)[\]】])+$")
_NOBODY = "none"
_ROWS_TO_TELL = 50
_STAFF = re.compile(
    r"(?i)(?:ai$|gpt$|agent|assistant|bot|robot|system|staff|support|(?:人工)?客服|坐席|座席|机器人|系统|商家|卖家).*"
)


def read_messages(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, flag: str = _FLAG, staff: Sequence[str] = ()
) -> list[str]:
    """Gives a text for each row or turn. It is empty for one that is no customer's message.

    `staff` names the speakers that are the keeper's own, or a part of their names.
    """
    if isinstance(source, Path) and source.is_file():
        _check_size(source)
    try:
        tables = read_tables(source, options, n_texts=1)
        return [message for table in tables for message in _messages_of(table, options, flag, staff)]
    except Fault:
        raise
    except LetdglError as error:  # the readers of tables know only their own flag
        raise LetdglError(str(error).replace("--columns", flag.split()[0])) from error


def _check_size(path: Path) -> None:
    """Refuses a file that is too large, before the minutes that parsing it would take."""
    if path.stat().st_size > MAX_LOG_BYTES or path.read_bytes().count(b"\n") > MAX_LOG_ROWS + 1:
        raise LetdglError(
            f"{path} is larger than a log may be: {MAX_LOG_ROWS:,} lines and {MAX_LOG_BYTES // 10**6} MB. "
            "Give its latest part."
        )


def _messages_of(whole: Table, options: ReadOptions, flag: str, staff: Sequence[str]) -> list[str]:
    transcript = transcript_turns(whole)
    turns, origin, by_name = (
        (transcript, "its transcript", True) if transcript else _turns_of(whole, options, flag)
    )
    speakers, named = Counter(each.speaker for each in turns), [each for each in staff if each != _NOBODY]
    ours = {
        speaker
        for speaker in speakers
        if any(map(_STAFF.fullmatch, speaker.split("\n"))) or any(name in speaker for name in named)
    }
    if any(all(name not in speaker for speaker in speakers) for name in named) or (
        by_name and not (ours or staff)
    ):
        most = ", ".join(shorten(speaker.replace("\n", " ")) for speaker, _ in speakers.most_common(3))
        message = f"{whole.source}: name your own account with --log-staff NAME, or give {_NOBODY}."
        raise Fault("name_staff", f"{message} These say most: {most}.", speakers=most)
    texts = ("" if speaker in ours else text.strip() for speaker, text in turns)
    messages = ["" if _ATTACHMENT.match(text) else text for text in texts]
    n_messages, n_ours = sum(map(is_message, messages)), sum(speakers[each] for each in ours)
    if not n_messages:
        raise LetdglError(f"{whole.source} has no message in {origin}. Choose another column with {flag}.")
    left_out = {
        "are the staff's own": n_ours,
        "are empty, attachments or too long": len(messages) - n_messages - n_ours,
    }
    notes = "".join(f" {count:,} {why}, and are left out." for why, count in left_out.items() if count)
    log.info("%s: %s messages from %s.%s", whole.source, f"{n_messages:,}", origin, notes)
    return messages


def _turns_of(whole: Table, options: ReadOptions, flag: str) -> tuple[list[Turn], str, bool]:
    """Gives the turns, where they were found, and whether only their speakers' names tell the staff's."""
    wanted = [options.columns] if options.columns else []
    table = find_header(whole, wanted, 1, "messages")
    given, top = wanted_columns(table, wanted), table.rows[:_ROWS_TO_TELL]
    for at in given or range(table.width):
        if 2 * sum(any(text for _, text in json_turns(row.cells[at])) for row in top) > len(top):
            turns = [each for row in table.rows for each in json_turns(row.cells[at])]
            return turns, f"the turns in {table.describe(at)}", False
    named = given or table.best_named(names.MESSAGE)
    column = named[0] if len(named) == 1 else text_column(table, flag)
    speakers, flags = table.named(_SPEAKER, _NICKNAME), table.named(_IS_OURS)
    turns = [
        Turn(
            "staff"
            if any(parse_label(cell_text(row.cells[at])) for at in flags)
            else "\n".join(cell_text(row.cells[at]).strip() for at in speakers),
            "" if row.fault else cell_text(row.cells[column]),
        )
        for row in table.rows
    ]
    has_several = len({turn.speaker for turn in turns}) > 1
    return turns, table.describe(column), has_several and bool(table.named(_SPEAKER)) and not flags


def is_message(text: str) -> bool:
    return len(text) <= MAX_TEXT_CHARACTERS and any(map(str.isalpha, text))
