import pytest
from playwright.sync_api import expect

from tests.report.geometry import drawing_faults

expect.set_options(timeout=30_000)


@pytest.mark.parametrize("run", ["aligned_run", "tiny_run"])
def test_a_served_run_compares_two_texts_and_draws_their_lattices(start, visit, request, run):
    page = visit(start(request.getfixturevalue(run)).url)
    page.get_by_label("First text").fill("苹果手机怎么开通")
    page.get_by_label("Second text").fill("苹果手机怎么关闭")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("mean the same")
    assert {"苹果", "苹", "果", "关闭"} <= set(page.locator(".lattice").last.locator("bdi").all_inner_texts())
    page.locator(".word", has_text="苹果").first.click()
    expect(page.locator(".panel")).to_contain_text("水果")
    expect(page.locator(".verdict")).to_contain_text("and a match needs 0.")
    expect(page.locator(".legend")).to_contain_text("J jieba")
    page.reload()
    expect(page.get_by_label("Second text")).to_have_value("苹果手机怎么关闭")


def test_the_page_asks_for_the_services_key(start, visit):
    page = visit(start(key="secret").url)
    for key in ("wrong", "secret"):
        page.fill("input[type=password]", key)
        page.keyboard.press("Enter")
        expect(page.locator(".problem" if key == "wrong" else "form")).to_contain_text(
            "not right" if key == "wrong" else "First text"
        )


def submit(page, a, b):
    page.get_by_label("First text").fill(a)
    page.get_by_label("Second text").fill(b)
    page.keyboard.press("Enter")


def test_the_verdict_gives_the_replys_own_reason(start, visit, aligned_run):
    page = visit(start(aligned_run).url)
    submit(page, "你好，三楼能退宽吗", "五楼能退款吗")
    expect(page.locator(".verdict")).to_contain_text("The reason: another number.")
    expect(page.locator(".verdict")).to_contain_text("“退宽” was read as “退款”.")
    opening = "甲乙丙丁戊己庚辛" * 20
    submit(page, opening + "很好", opening + "很差")
    expect(page.locator(".reason")).to_have_text(
        "They are the same as far as the model reads, and differ after that."
    )


def test_the_papers_model_shows_its_score_changes_and_attention(start, visit, tiny_run):
    served, pair = start(tiny_run), {"text_a": "苹果手机", "text_b": "怎么退货"}
    reply, page = served.client.post("/explain", json=pair).json(), visit(served.url)
    submit(page, *pair.values())
    expect(page.locator(".reason")).to_contain_text("No sense moves the score")
    expect(page.locator(".decisive")).to_have_count(0)
    next(word for word in reply["a"]["words"] if word["senses"])["score_changes"][0] = -0.03
    page.route("**/explain", lambda route: route.fulfill(json=reply))
    submit(page, *pair.values())
    expect(page.locator(".decisive .score")).to_have_text(["−0.0300"])
    first_row = page.locator(".heat").first.locator("tr").nth(1).locator("td")
    expect(first_row).to_have_text([f"{100 * each:.0f}" for each in reply["a"]["cross_attention"][0]])


def test_a_verdict_only_ever_stands_under_its_own_texts(start, visit, aligned_run):
    page, held = visit(start(aligned_run).url), []
    page.route("**/explain", lambda route: held.append(route), times=1)
    submit(page, "三楼几点关门", "五楼几点关门")
    submit(page, "三楼几点关门", "三楼几点关门")
    expect(page.locator(".reply")).to_have_text("They mean the same")
    with page.expect_response("**/explain") as late:
        held[0].continue_()
    assert not late.value.json()["is_match"]
    page.click("#language")
    expect(page.locator(".reply")).to_have_text("意思相同")
    page.get_by_label("第二句").fill("")
    expect(page.locator(".verdict")).to_have_count(0)
    page.click("#language")
    expect(page.get_by_label("First text")).to_have_value("三楼几点关门")


def test_on_a_phone_a_tapped_word_and_its_panel_are_in_sight(start, visit, aligned_run):
    page = visit(start(aligned_run).url, {"viewport": {"width": 360, "height": 600}, "locale": "en"})
    submit(page, "苹果" + "甲乙丙丁戊己庚辛" * 8, "手机")
    tapped = page.get_by_role("button", name="苹果")
    tapped.click()
    for each in (tapped, page.locator(".panel")):
        expect(each).to_be_in_viewport(ratio=0.95)
    assert drawing_faults(page) == []
