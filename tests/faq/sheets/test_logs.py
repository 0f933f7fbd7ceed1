import json
from pathlib import Path

import pytest

from letdgl import LetdglError
from letdgl.tables.formats.reading import ReadOptions
from letdgl_faq.sheets.logs import read_messages
from tests.support.samples import INPUTS

LOGS = INPUTS / "logs"
ROWS = [line.split("\t") for line in (LOGS / "log-staff-flag.tsv").read_text("utf-8").splitlines()]
CUSTOMERS = [text for *_, is_ours, text in ROWS if is_ours == "0"]


def messages(path, **keywords):
    return list(filter(None, read_messages(path, **keywords)))


@pytest.mark.parametrize("name", ["log-staff-flag.tsv", "log-wechat.csv", "log-conversations.csv"])
def test_an_export_gives_only_what_the_customers_wrote(name):
    assert messages(LOGS / name) == CUSTOMERS and len(CUSTOMERS) == 60


@pytest.mark.parametrize("staff", ["云杉健身前台", "10000"])
def test_a_transcript_is_read_once_the_shops_account_is_named(staff):
    for wrong in ([], ["别人"]):
        with pytest.raises(LetdglError, match=r"--log-staff.*云杉健身前台"):
            messages(LOGS / "log-qq.txt", staff=wrong)
    assert messages(LOGS / "log-qq.txt", staff=[staff]) == CUSTOMERS


def test_turns_that_name_their_roles_need_not_alternate():
    turns = [("assistant", "您好"), ("user", "包邮吗"), ("user", "几天到")]
    Path("log.jsonl").write_text(json.dumps({"messages": [{"role": a, "content": b} for a, b in turns]}))
    assert messages(Path("log.jsonl")) == ["包邮吗", "几天到"]


def test_the_remedy_for_a_wrong_column_is_the_logs_own_flag():
    with pytest.raises(LetdglError, match="--log-column"):
        messages(LOGS / "log-wechat.csv", options=ReadOptions(columns="正文"))
