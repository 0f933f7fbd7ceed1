"""A conversation, the customers' page, and what platforms really send."""

import pytest
from playwright.sync_api import expect

from letdgl_faq.limits import MAX_MESSAGES_A_MINUTE
from letdgl_faq.web.replies import DEFAULT_REPLIES
from tests.faq.web.clicking import PHONE, enter
from tests.support.serving import CARD, HOURS, TWO_QUESTIONS

FIRST, SECOND = "请到一楼服务台补办。", "每天八点开馆。"
REMINDER = "<system_reminder>Current datetime: 2026-01-05 09:00 (CST)</system_reminder>"


def chat(running, *texts):
    """The texts are the customer's and ours in turn."""
    turns = [{"role": "assistant" if at % 2 else "user", "content": text} for at, text in enumerate(texts)]
    reply = running.post("/v1/chat/completions", messages=turns).raise_for_status().json()
    return reply["choices"][0]["message"]["content"], reply["verdict"]


def logged(running):
    return [(each["text"], each["picked"]) for each in running.get("/keeper/progress")["messages"]]


def test_small_talk_has_its_own_replies_and_only_a_request_for_a_person_is_logged(start):
    running = start()
    kinds = {
        "greeting": ["你好", "在吗？", "Hello"],
        "thanks": ["谢谢", "好的，谢谢你"],
        "hand_off": ["转人工", "我要找人工客服！"],
    }
    for kind, texts in kinds.items():
        assert {chat(running, text) for text in texts} == {(DEFAULT_REPLIES[kind], kind)}
    assert {text for text, _ in logged(running)} == {*kinds["hand_off"]}
    assert chat(running, f"你好，{CARD}") == (FIRST, "answer")
    assert chat(running, "人工智能的书在哪")[1] not in kinds
    running.decide("转人工", HOURS).raise_for_status()
    assert chat(running, "转人工") == (SECOND, "answer")


def test_after_a_menu_a_customer_picks_in_words_or_says_that_none_fits(start):
    running = start()
    menu, verdict = chat(running, TWO_QUESTIONS)
    assert chat(running, TWO_QUESTIONS, menu, "5", menu, "都不是") == (DEFAULT_REPLIES["none"], "none")
    assert verdict == "suggest" and logged(running) == [(TWO_QUESTIONS, "")]
    assert chat(running, TWO_QUESTIONS, menu, "好吧") == (DEFAULT_REPLIES["thanks"], "thanks")
    picks = {
        "第一个吧": FIRST,
        "就是第一个": FIRST,
        "是的": f"{CARD}\n{FIRST}",
        "我选②，谢谢": SECOND,
        "最后一个": SECOND,
    }
    assert {said: chat(running, TWO_QUESTIONS, menu, said)[0] for said in picks} == picks


def test_a_request_for_a_person_is_counted_and_gets_the_entry_about_one(start):
    running, question = start(), "怎么联系人工客服投诉"
    running.post("/keeper/entries", after={"wordings": [question], "answer": "请拨前台。"}).raise_for_status()
    menu, verdict = chat(running, "转人工")
    assert verdict == "hand_off" and f"1. {question}\n请" in menu
    assert chat(running, "转人工", menu, "1") == ("请拨前台。", "answer")
    (day,) = running.get("/keeper/progress")["days"]
    assert (day["hand_off"], day["picked"]) == (1, 1)


def test_the_latest_outcome_is_logged_on_its_own_message_and_a_rejection_is_reviewed_first(start):
    running, again = start(), f"{CARD}？还有，{HOURS}呢？"
    for query in ("有停车场吗", "有停车场吗", "卡找不到了", "周末营业不"):
        running.ask(query)
    said = [TWO_QUESTIONS, menu := chat(running, TWO_QUESTIONS)[0], again]
    assert chat(running, *said)[0] == menu
    said += [menu, "1", chat(running, *said, menu, "1")[0]]
    assert chat(running, *said, "2")[0] == SECOND and chat(running, *said, "是的")[1] == "thanks"
    assert logged(running)[:2] == [(again, HOURS), (TWO_QUESTIONS, None)]
    chat(running, *said, "都不是")
    assert logged(running)[:2] == [(again, ""), (TWO_QUESTIONS, None)]
    first, *others = running.get("/keeper/review")["messages"]
    assert (first["text"], first["was_rejected"]) == (again, True) and not others[0]["was_rejected"]


def test_a_menu_that_is_open_outlasts_a_pick_and_the_renaming_of_its_entry(start, visit):
    running = start(chat=True)
    page = visit(running.url, PHONE | {"base_url": running.url})
    page.goto("/chat")
    enter(page, "input", TWO_QUESTIONS)
    button = page.get_by_role("button", name=CARD)
    button.wait_for()
    entry = next(each for each in running.get("/keeper/faq")["entries"] if each["wordings"][0] == CARD)
    running.post("/keeper/entries", before=entry, after=entry | {"wordings": ["补办证件"]}).raise_for_status()
    button.click()
    expect(page.locator(".turn").last).to_have_text(FIRST)
    enter(page, "input", "2")
    expect(page.locator(".turn").last).to_have_text(SECOND)
    assert logged(running) == [(TWO_QUESTIONS, HOURS)]


def test_a_pick_of_one_branch_is_logged_by_its_label(build, start):
    build([("question", "answer"), (HOURS, "北京店九点。"), (HOURS, "上海店十点。")], out="branches").ok()
    running = start("branches")
    branch = running.ask(HOURS)["suggestions"][1]
    running.post("/faq/pick", query=HOURS, id=branch["id"]).raise_for_status()
    assert logged(running) == [(HOURS, branch["label"])] and branch["label"] != HOURS


def test_what_astrbot_and_open_webui_add_is_no_message(start):
    running = start()
    assert chat(running, [{"type": "text", "text": CARD}, {"type": "text", "text": REMINDER}]) == (
        FIRST,
        "answer",
    )
    assert chat(running, "### Task:\nGenerate a concise title." + "x" * 20_000) == ("{}", "none")
    assert logged(running) == [(CARD, None)]


@pytest.mark.parametrize("added", ["", "/rerank", "/v1/rerank", "/v2/rerank"])
def test_a_url_that_ends_in_v1_reranks_whatever_a_provider_adds(start, added):
    assert start().post(f"/v1{added}", query=CARD, documents=[HOURS, CARD]).json()["results"][0]["index"] == 1


def test_difys_filter_chooses_among_all_entries(build, start):
    cities = ["北京", "上海", "广州", "深圳", "成都"]
    rows = [("营业时间是几点", f"{city}店九点开门。", city) for city in cities]
    build([("question", "answer", "城市"), *rows], out="branches").ok()
    running = start("branches")
    for city in (*cities, "拉萨"):
        condition = {"conditions": [{"name": ["城市"], "comparison_operator": "is", "value": city}]}
        records = running.post("/retrieval", query="营业时间是几点", metadata_condition=condition).json()[
            "records"
        ]
        assert [(each["metadata"]["城市"], each["metadata"]["verdict"]) for each in records] == [
            (city, "answer")
        ] * (city in cities)


def test_the_customers_page_is_off_until_asked_for_needs_no_key_and_limits_the_rate(start, visit):
    assert start().client.get("/chat").status_code == 404
    running = start(key="asker", chat=True)
    assert "frame-ancestors" not in running.client.get("/chat").headers["content-security-policy"]
    assert running.post("/faq/ask", query=CARD).status_code == 401
    page = visit(running.url, PHONE | {"base_url": running.url})
    page.goto("/chat")
    expect(page.locator(".turn")).to_have_text(DEFAULT_REPLIES["greeting"])
    enter(page, "input", TWO_QUESTIONS)
    page.get_by_role("button", name=HOURS).click()
    expect(page.locator(".turn").last).to_have_text(SECOND)
    statuses = [
        running.post("/chat/message", text="你好").status_code for _ in range(2 * MAX_MESSAGES_A_MINUTE)
    ]
    assert statuses[0] == 200 and 429 in statuses


def test_only_a_named_origin_gets_cors_and_never_for_the_keepers_routes(start):
    client = start(origins=["https://shop.example/"]).client

    def allowed(origin):
        asked = client.options(
            "/v1/chat/completions", headers={"Origin": origin, "Access-Control-Request-Method": "POST"}
        )
        return asked.headers.get("access-control-allow-origin")

    assert (allowed("https://shop.example"), allowed("https://other.example")) == (
        "https://shop.example",
        None,
    )
    assert client.get("/keeper/faq", headers={"Origin": "https://shop.example"}).status_code == 403
