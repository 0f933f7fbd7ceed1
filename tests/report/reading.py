"""Reading a page as its user sees it."""

from playwright.sync_api import expect


def texts(scope, selector):
    return [" ".join(text.split()) for text in scope.locator(selector).all_inner_texts()]


def shown_pairs(page):
    return page.locator(".pair:not([hidden])").evaluate_all("pairs => pairs.map(pair => +pair.id.slice(5))")


def word(page, text):
    return page.get_by_role("button", name=text, exact=True).first


def chart(page, title):
    return page.get_by_role("figure", name=title, exact=True)


def ready(page):
    expect(page.locator("#search")).to_be_enabled()
    return page


def follow(page, link):
    """Clicks a link of the explorer, and gives the numbers of the pairs that it shows."""
    page.evaluate("() => { window.isShown = new Promise((done) => addEventListener('hashchange', done)); }")
    link.click()
    page.evaluate("isShown.then(() => null)")
    return shown_pairs(page)
