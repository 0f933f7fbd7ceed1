import socket

import pytest

from letdgl import Faq
from tests.support.serving import CARD, UNKNOWN, bearer

ADDING = {"after": {"wordings": ["有无线网吗"], "answer": "有。"}}


def statuses(client, headers):
    """Of every route, with no body, so that none that is let through changes the FAQ."""
    paths = client.get("/openapi.json", headers=bearer("keeper")).json()["paths"]
    return {
        path: (client.request(method, path, headers=headers).status_code, "keeper" in about.get("tags", ()))
        for path, methods in paths.items()
        for method, about in methods.items()
    }


def test_the_asking_key_reads_no_message_and_changes_nothing(start):
    client = start(key="asker", keeper_key="keeper").client
    for headers in ({}, bearer("keepe"), {"Authorization": "Basic !"}):
        open_routes = [
            path for path, (status, _) in statuses(client, headers).items() if status not in (401, 403)
        ]
        assert open_routes == ["/health"]
    found = statuses(client, bearer("asker"))
    assert all((status == 403) == is_keepers for status, is_keepers in found.values())
    assert found["/faq/unanswered"][1] and found["/keeper/entries"][1]
    assert not {401, 403, 500} & {status for status, _ in statuses(client, bearer("keeper")).values()}
    assert client.post("/faq/ask", json={"query": CARD}, auth=("", "asker")).is_success
    assert client.get("/").is_success and client.get("/page/main.js").is_success


@pytest.mark.parametrize("settings", [{"key": "asker"}, {"no_key": True}])
def test_a_service_for_others_is_not_kept_without_a_keepers_key(start, settings):
    client = start(keeper_key=None, **settings).client
    assert client.post("/faq/ask", json={"query": UNKNOWN}, headers=bearer("asker")).is_success
    assert client.get("/faq/unanswered", headers=bearer("asker")).json()["code"] == "keeping_closed"
    assert client.post("/keeper/entries", json=ADDING, headers=bearer("asker")).status_code == 403


def test_no_other_sites_page_makes_a_change(start):
    running = start()

    def add(headers):
        return running.client.post("/keeper/entries", json=ADDING, headers=headers, auth=("", "keeper"))

    for headers in (
        {"Origin": "https://shop.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert add(headers).json()["code"] == "other_site"
        assert running.client.post("/faq/ask", content=b'{"query": "x"}', headers=headers).status_code == 403
    assert len(Faq.load("index").entries) == 3
    assert add({"Origin": running.url, "Sec-Fetch-Site": "same-origin"}).is_success


def test_without_a_key_it_keeps_to_loopback(start, cli, monkeypatch):
    assert start(keeper_key=None).client.get("/info", headers={"Host": "faq.example"}).status_code == 403
    assert "LETDGL_API_KEY" in cli("serve", "index", "--host", "0.0.0.0").refusal()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in cli("serve", "index", "--port", taken.getsockname()[1]).refusal()
    for name in ("LETDGL_API_KEY", "LETDGL_KEEPER_KEY"):
        monkeypatch.setenv(name, "secret")
    assert "another key" in cli("serve", "index").refusal()


def test_on_loopback_the_workbench_opens_only_with_the_secret_in_the_printed_link(spawn):
    running = spawn("index")
    assert running.client.get("/keeper/faq").is_success and len(running.link.partition("#key=")[2]) > 20
    del running.client.headers["Authorization"]
    assert running.client.get("/keeper/faq").status_code == 401 and running.ask(CARD)["is_match"]
