import pytest
from playwright.sync_api import expect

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


def test_the_page_asks_for_the_services_key(start, visit):
    page = visit(start(key="secret").url)
    for key in ("wrong", "secret"):
        page.fill("input[type=password]", key)
        page.keyboard.press("Enter")
        expect(page.locator(".problem" if key == "wrong" else "form")).to_contain_text(
            "not right" if key == "wrong" else "First text"
        )
