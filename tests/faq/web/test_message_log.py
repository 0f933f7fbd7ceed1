import io
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

from letdgl import Faq
from letdgl.errors import LetdglError
from letdgl_faq.store.log_places import default_file, logged_messages, open_log
from letdgl_faq.store.message_log import DAY, Message, Pick
from letdgl_faq.web import recorder
from tests.faq.web.running import in_a_thread
from tests.support.samples import LIBRARY_FAQ, ROOT, folder_content
from tests.support.serving import CARD, HOURS, TWO_QUESTIONS, UNKNOWN, wait_for

PRIVATE = "我是王小明13800138000"


def message(text, verdict="none", *, age=0, life=DAY):
    now = int(time.time())
    return Message(now - age, now + life, text, verdict, CARD, 0.25)


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def log(request):
    url = "log.sqlite" if request.param == "sqlite" else request.getfixturevalue("postgresql").url
    log = open_log(Path("index"), url)
    yield log
    log.close()


def texts(*place):
    return [each.text for each in logged_messages(*place) or ()]


def test_it_keeps_messages_and_picks_until_they_expire(log):
    assert log.latest() == [] and not Path("log.sqlite").exists()
    with ThreadPoolExecutor(4) as pool:  # as processes that start together
        list(pool.map(log.write, [[]] * 4))
    old, odd = message("old", "answer", age=3 * DAY), message("'; --\0🦩" * 1000)
    log.write([message("expired", life=-1), old, odd, *[message("which", "suggest")] * 2])
    log.write([Pick(odd.time, "which", HOURS), Pick(odd.time, "never asked", HOURS)])
    assert [(each.text[:8], each.picked) for each in log.latest()] == [
        ("which", HOURS),
        ("which", None),
        ("'; --\ufffd🦩'", None),
        ("old", None),
    ]
    first, last = (time.strftime("%F", time.gmtime(each.time)) for each in (old, odd))
    assert log.daily_counts(0) == [
        {"day": first, "answer": 1, "suggest": 0, "none": 0, "hand_off": 0, "picked": 0},
        {"day": last, "answer": 0, "suggest": 2, "none": 1, "hand_off": 0, "picked": 1},
    ]
    log.expire(before=odd.time - DAY)
    assert len(log.latest()) == 3
    log.clear()
    assert log.latest() == []


def test_a_log_of_format_1_opens_and_a_later_one_is_refused(index, cli):
    shutil.copyfile(ROOT / "tests" / "fixtures" / "message-log-1.sqlite", "log.sqlite")
    assert [each[2:] for each in open_log(index, "log.sqlite").latest()] == [
        ("卡丢了，几点开门", "suggest", CARD, 0.5, HOURS),
        (CARD, "answer", CARD, 1.0, None),
    ]
    with sqlite3.connect("log.sqlite") as connection:
        connection.execute("UPDATE letdgl_format SET version = 2")
    assert "Upgrade letdgl" in cli("serve", "index", "--message-log", "log.sqlite").refusal()


def test_the_log_outlasts_a_restart_and_a_rebuild_and_is_private(index, cli):
    before = folder_content(index)
    with in_a_thread() as running:
        for query in (PRIVATE, TWO_QUESTIONS):
            running.ask(query)
        assert (
            running.post("/faq/pick", query=TWO_QUESTIONS, question=HOURS).json()["answer"]
            == "每天八点开馆。"
        )
        assert running.post("/faq/pick", query=TWO_QUESTIONS, question=PRIVATE).status_code == 404
        running.post("/keeper/ask", query="the keeper's own trial").raise_for_status()
    assert folder_content(index) == before
    cli("faq", "build", LIBRARY_FAQ, "--out", "index").ok()
    file = default_file(index)
    assert texts(index) == [PRIVATE, TWO_QUESTIONS] and open_log(index).latest()[0].picked == HOURS
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    with in_a_thread() as running:
        assert PRIVATE in [each["text"] for each in running.get("/keeper/review")["messages"]]
        running.client.delete("/keeper/messages").raise_for_status()
    assert PRIVATE.encode() not in file.read_bytes()


def test_expired_messages_leave_the_file(start, index):
    open_log(index).write([message(PRIVATE, age=8 * DAY), message(CARD, age=6 * DAY)])
    start(keep_days=7)
    wait_for(lambda: PRIVATE.encode() not in default_file(index).read_bytes())
    assert texts(index) == [CARD]


def test_it_can_be_turned_off(start, index):
    running = start(log="off")
    running.ask(UNKNOWN)
    assert running.get("/keeper/review") == {"messages": []} and running.get("/keeper/topics") == {
        "topics": []
    }
    assert running.get("/keeper/progress")["messages"] == [] and not default_file(index).exists()


def test_a_log_that_cannot_be_written_stops_no_answer_and_catches_up(start, index, monkeypatch, caplog):
    Path("disk").write_text("in the way")
    monkeypatch.setattr(recorder, "MAX_UNWRITTEN_MESSAGES", 2)
    running = start(log="disk/log.sqlite")
    assert [running.ask(query)["is_match"] for query in (PRIVATE, CARD, HOURS)][1:] == [True, True]
    wait_for(lambda: "letdgl_log_failing 1.0" in running.client.get("/metrics").text)
    assert "letdgl_log_lost 1.0" in running.client.get("/metrics").text
    assert "cannot be used" in caplog.text and PRIVATE not in caplog.text
    Path("disk").unlink()
    wait_for(lambda: texts(index, "disk/log.sqlite") == [PRIVATE, CARD])


def test_a_password_is_never_shown(index):
    for url in (
        "postgresql://me:hunter2@/faq?host=/nowhere",
        "postgres:///faq?host=/nowhere&password=hunter2",
        "mysql://me:hunter2@/faq",
    ):
        with pytest.raises(LetdglError, match="message log") as refused:
            logged_messages(index, url)
        assert "hunter2" not in str(refused.value)


def test_unanswered_questions_download_as_a_sheet_of_text(start):
    with Faq.load("index").editing() as faq:
        faq.threshold = 0.99  # so that a random encoder answers only what is exact
    running = start()
    for query in ("=1+x", CARD, "？？？", "🦩x", "=1+x"):
        running.ask(query)
    sheet = openpyxl.load_workbook(io.BytesIO(running.client.get("/faq/unanswered.xlsx").content)).active
    assert [row[:3] for row in sheet.values] == [
        ("question", "answer", "times"),
        ("=1+x", None, 2),
        ("🦩x", None, 1),
    ]
    assert sheet["A2"].data_type == "s"


def test_the_command_line_reviews_groups_and_deletes_the_services_messages(index, cli, monkeypatch):
    monkeypatch.setattr("letdgl_faq.learning.topics._coverage", lambda *_: 0)  # a random encoder cannot tell
    open_log(index).write([message(PRIVATE)] * 2)
    open_log(index, "other.sqlite").write([message("有停车场吗")])
    (reviewed,) = cli("faq", "review", index, "--json").json()
    assert (reviewed["text"], reviewed["stands_for"]) == (PRIVATE, 2)
    (topic,) = cli("faq", "topics", index, "--message-log", "other.sqlite", "--json").json()["topics"]
    assert topic["question"] == "有停车场吗"
    cli("faq", "forget", index).ok()
    assert PRIVATE.encode() not in default_file(index).read_bytes()
    assert "no log" in cli("faq", "review", index).refusal()
