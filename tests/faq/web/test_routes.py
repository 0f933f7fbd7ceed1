import threading
from concurrent.futures import ThreadPoolExecutor

from letdgl import Faq
from tests.support.samples import write_pairs
from tests.support.serving import wait_for


def test_an_index_answers_as_in_python_and_reranks_with_its_own_model(start):
    running = start()
    assert running.ask("卡不见了") == Faq.load("index").ask("卡不见了")
    assert running.post("/rerank", query="退款", texts=["几点开门", "退款"]).json()[0]["index"] == 1
    assert running.get("/info")["faq"]["entries"] == 3


def test_a_run_is_served_and_the_faqs_routes_say_that_there_is_none(start, tiny_run, visit):
    running = start(tiny_run)
    assert (
        running.post("/score", pairs=[["退款", "退钱"]]).is_success
        and running.get("/v1/models")["data"] == []
    )
    assert "no FAQ" in running.post("/faq/ask", query="退款").json()["error"]
    assert visit(running.url).wait_for_selector("main button").inner_text() == "Compare"


def test_changes_are_picked_up_without_dropping_a_request(start, cli):
    words = write_pairs("words.tsv", [("顺丰", "term")]).resolve()
    running, statuses, stop = start(words=words), set(), threading.Event()

    def answer(query):
        reply = running.client.post("/faq/ask", json={"query": query})
        statuses.add(reply.status_code)
        return reply.json()["answer"] if reply.json()["cause"] == "exact" else None

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(lambda: [answer("书") for _ in iter(lambda: stop.wait(0.02), True)])
        try:
            cli(
                "faq",
                "build",
                write_pairs("faq.tsv", [("question", "answer"), ("顺丰", "可以")]),
                "--out",
                "index",
            ).ok()
            wait_for(lambda: answer("顺丰") == "可以")
            assert answer("SF") is None
            write_pairs(words, [("顺丰", "same", "SF")])
            wait_for(lambda: answer("SF") == "可以")
            write_pairs(words, [("顺丰", "neither", "SF")])
            wait_for(lambda: "letdgl_stale 1.0" in running.client.get("/metrics").text)
            assert answer("SF") == "可以"
        finally:
            stop.set()
    assert asking.result() and statuses == {200}
