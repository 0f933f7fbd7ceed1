from tests.report.samples import MARKUP
from tests.support.samples import write_pairs


def test_an_faqs_page_and_terminal_keep_markup_as_text(cli, aligned_run, open_page, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    hostile = f"{MARKUP}[red]\x1b[2J".replace('"', "")
    write_pairs("faq.tsv", [("question", "answer"), (f"退款{hostile}", f"甲{hostile}"), ("快递到哪了", "乙")])
    write_pairs(
        "queries.tsv", [("query", "answer"), (f"退款{hostile}", "乙"), ("快递到哪了", "乙"), ("？？", "乙")]
    )
    cli("faq", "build", "faq.tsv", "--run", aligned_run, "--out", "index").ok()
    answer = cli("faq", "ask", "index", f"退款{hostile}").ok().stdout
    measured = (
        cli("faq", "eval", "index", "queries.tsv", "--against", "index", "--html", "faq.html").ok().stdout
    )
    assert "\x1b" not in answer + measured and "[red]\\x1b[2J" in answer and "TF-IDF" in measured
    page = open_page("faq.html")
    assert page.locator("#misses .searched").count() == 2 and page.locator(".chart .line").count() == 1
    assert page.locator("#confused .text").last.inner_text().startswith(f"退款{hostile[:20]}")
    page.fill("#search", "no letter")
    assert page.locator("#found").inner_text() == "1 of 2 misses"
