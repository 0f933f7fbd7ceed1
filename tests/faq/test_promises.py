"""No wrong exact hit, private column or digest reaches anyone, and no entry goes or doubles unasked."""

import hashlib
import shutil
from pathlib import Path

import pandas as pd
import pytest

from letdgl import Faq, LetdglError
from letdgl_faq.faults import NeedsConsent
from letdgl_faq.index.open_index import Index
from letdgl_faq.jobs.transferring import read_rows
from letdgl_faq.sheets.logs import read_messages
from letdgl_faq.store.sheet import TOPIC_COLUMNS, as_sheet
from letdgl_faq.web.recorder import open_recorder
from tests.support.samples import folder_content, write_pairs

HOURS = "门店几点开门"
BRANCHES = [
    (HOURS, f"{city}店九点开门。", f"内部{at}")
    for at, city in enumerate(["北京", "上海", "广州", "深圳", "成都"])
]
ROWS = [
    (f"怎么办理{thing}", f"请到{thing}窗口。")
    for thing in ["护照", "签证", "社保", "驾照", "贷款", "保险", "退税", "居住证", "营业执照"]
]


def test_reversed_roles_and_a_no_before_a_pause_are_not_answered(faq_of):
    wordings = ["房东同意租客退租怎么办", "北京到上海每公里运费多少", "不要退款了"]
    faq = faq_of([(each, f"这是第{at}条的回答。") for at, each in enumerate(wordings)])
    assert all(each["is_match"] for each in faq.ask_many([*wordings, "不要退款了。"]))
    others = ["租客同意房东退租怎么办", "上海到北京每公里运费多少", "不，要退款了"]
    assert not any(each["is_match"] for each in faq.ask_many(others))


@pytest.mark.parametrize(("column", "shown"), [("内部备注", 1), ("菜单名", 2)])
def test_a_menu_has_all_branches_and_only_a_column_that_is_named_for_it(build, column, shown):
    build([("question", "answer", column), *BRANCHES]).ok()
    answer = Faq.load("index").ask(HOURS, top=1)
    assert len(answer["results"]) == 1
    assert {each["label"] for each in answer["suggestions"]} == {
        f"{HOURS}（{row[shown]}）" for row in BRANCHES
    }


def test_a_column_is_not_ours_by_its_name_alone(build):
    extra = {"nearest": "人民广场站", "time": "10分钟", "消息": "到店提醒"}
    build([("question", "answer", *extra), (*ROWS[0], *extra.values())]).ok()
    faq = Faq.load("index")
    assert faq.entries[0].extra == extra and not faq.decisions


def test_a_sheet_that_lacks_more_than_three_rows_asks_first(build):
    build([("question", "answer"), *ROWS]).ok()
    assert "remove 4 of the 9" in build([("question", "answer"), *ROWS[4:]]).refusal()
    build([("question", "answer"), *ROWS[3:]]).ok()


def test_undoing_a_removal_leaves_the_original_alone(cli, faq_of):
    faq = faq_of(ROWS)
    before = faq.entries
    faq.remove(ROWS[0][0])
    faq.save()
    faq.add(ROWS[0][0], "另一个回答。")
    faq.save()
    assert "later work" in cli("faq", "undo", "index", 2).refusal()
    cli("faq", "undo", "index", 2, "--yes").ok()
    assert Faq.load("index").entries == before


def test_a_forgotten_message_leaves_no_digest(cli, faq_of):
    faq, message = faq_of(ROWS), "护照丢了打给139 0000 1111"
    faq.learn([(message, ROWS[0][0])])
    faq.save()
    key = Index.load(Path("index")).snapshot.key(message)
    cli("faq", "forget", "index").ok()
    digests = [hashlib.sha256(each.encode()).hexdigest()[:16].encode() for each in (key, message)]
    assert not any(each in content for content in folder_content("index").values() for each in digests)


def test_a_topic_that_was_built_and_undone_is_forgotten_and_a_downloaded_sheet_still_merges(cli, faq_of):
    faq, message = (
        faq_of(ROWS, check=pd.DataFrame({"query": ["张三丰的包裹"], "answer": [None]})),
        "张三丰的包裹",
    )
    faq.threshold = 0
    faq.save()
    rows = [
        ("问题 (question)", "答案 (answer)", *TOPIC_COLUMNS),
        (f"{message}到哪了", "请看物流。", "3", "包裹", "例"),
    ]
    cli("faq", "build", write_pairs("topics.tsv", rows), "--out", "index").ok()
    cli("faq", "undo", "index").ok()
    cli("faq", "sheet", "index", "--out", "all.csv").ok()
    cli("faq", "forget", "index").ok()
    assert not any("到哪了".encode() in content for content in folder_content("index").values())
    assert "请看物流" in cli("faq", "history", "index").ok().stdout
    sheet = as_sheet(read_rows(Path("all.csv")), ())
    assert Index.load(Path("index")).saved.history.numbers[sheet.name.partition("-")[0]] == 4


def test_the_log_of_an_index_that_is_gone_can_be_forgotten(cli, faq_of):
    faq_of(ROWS)
    recorder = open_recorder(Path("index"), "elsewhere.sqlite", 30)
    recorder.note_answer(Faq.load("index").ask("我是张三丰"))
    recorder.flush()
    shutil.rmtree("index")
    assert "Deleted 1 messages" in cli("faq", "forget", "index").ok().stderr
    assert "张三丰".encode() not in Path("elsewhere.sqlite").read_bytes()
    assert "no-such-index" in cli("faq", "forget", "no-such-index").refusal()


def test_no_way_of_changing_an_index_silences_an_entry_unasked(faq_of):
    faq, (question, _) = faq_of(ROWS), ROWS[0]
    ways = [
        lambda **yes: faq.update(question, answer="", **yes),
        lambda **yes: faq.learn([(question, None)], **yes),
        lambda **yes: faq_of([*ROWS, (question, "另一个回答。")], **yes),
        lambda **yes: faq_of([(question, ""), *ROWS[1:]], **yes),
    ]
    for way in ways:
        with pytest.raises(NeedsConsent, match=question):
            way()
        assert faq.ask(question)["is_match"] and Faq.load("index").ask(question)["is_match"]
    for way in ways:
        way(yes=True)


def test_a_sheet_is_not_written_over_a_workbook_of_two_tabs(cli, faq_of):
    faq_of(ROWS)
    with pd.ExcelWriter("two.xlsx") as workbook:
        pd.DataFrame(ROWS, columns=["question", "answer"]).to_excel(workbook, sheet_name="FAQ", index=False)
        pd.DataFrame({"note": ["周一休息"]}).to_excel(workbook, sheet_name="Notes", index=False)
    before = Path("two.xlsx").read_bytes()
    assert "2 sheets" in cli("faq", "sheet", "index", "--out", "two.xlsx").refusal()
    assert Path("two.xlsx").read_bytes() == before


def test_a_table_whose_senders_have_only_names_asks_for_the_staff():
    rows = [("发送人", "内容"), ("小王", "怎么退货"), ("星光小店", "请点订单"), ("小王", "【图片】")]
    with pytest.raises(LetdglError, match="--log-staff"):
        read_messages(Path(write_pairs("log.tsv", rows)))
    assert read_messages(Path("log.tsv"), staff=["星光"]) == ["怎么退货", "", ""]
