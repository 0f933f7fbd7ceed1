"""No wrong exact hit, private column or digest reaches anyone, and no entry goes or doubles unasked."""

import hashlib
from pathlib import Path

import pytest

from letdgl import Faq, LetdglError
from letdgl_faq.index.open_index import Index
from letdgl_faq.sheets.logs import read_messages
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


def test_a_table_whose_senders_have_only_names_asks_for_the_staff():
    rows = [("发送人", "内容"), ("小王", "怎么退货"), ("星光小店", "请点订单"), ("小王", "【图片】")]
    with pytest.raises(LetdglError, match="--log-staff"):
        read_messages(Path(write_pairs("log.tsv", rows)))
    assert read_messages(Path("log.tsv"), staff=["星光"]) == ["怎么退货", "", ""]
