import io
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pytest

from letdgl import Faq, Matcher
from letdgl.limits import MAX_BODY_BYTES
from letdgl.serving import batcher
from tests.support.samples import write_pairs

QUERY, DOCUMENTS = "怎么申请退款", ["🦩天气好", "怎么申请退款", "Carson City is the capital of Nevada."]


@pytest.fixture(scope="module")
def expected(aligned_run):
    scores = Matcher.load(aligned_run, precision="fp32").predict([(QUERY, text) for text in DOCUMENTS])
    return [(index, pytest.approx(scores[index], abs=1e-5)) for index in np.argsort(-scores)]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_coheres_clients_rerank(start, expected):
    import cohere

    url = start(key="secret").url
    first = cohere.Client("secret", base_url=url).rerank(
        query=QUERY, documents=[{"text": text} for text in DOCUMENTS], return_documents=True
    )
    second = cohere.ClientV2("secret", base_url=url).rerank(
        model="any", query=QUERY, documents=DOCUMENTS, top_n=2
    )
    assert [(each.index, each.relevance_score) for each in first.results] == expected
    assert first.results[0].document.text == QUERY
    assert [(each.index, each.relevance_score) for each in second.results] == expected[:2]
    with pytest.raises(cohere.UnauthorizedError):
        cohere.ClientV2("wrong", base_url=url).rerank(model="any", query=QUERY, documents=DOCUMENTS)


def test_llama_indexs_tei_client_reranks(start, expected):
    from llama_index.core.schema import NodeWithScore, TextNode
    from llama_index.postprocessor.tei_rerank import TextEmbeddingInference

    reranker = TextEmbeddingInference(base_url=start(key="secret").url, auth_token="Bearer secret", top_n=2)
    nodes = reranker.postprocess_nodes(
        [NodeWithScore(node=TextNode(text=text)) for text in DOCUMENTS], query_str=QUERY
    )
    assert [(node.text, node.score) for node in nodes] == [
        (DOCUMENTS[index], score) for index, score in expected[:2]
    ]


def test_what_dify_and_fastgpt_send(start, expected):
    client = start().client
    assert "reranker" in client.get("/info").json()["model_type"]
    body = {"query": QUERY, "documents": [*DOCUMENTS, f"{QUERY}\n请在订单页点击退款。", " "], "top_n": None}
    results = client.post("/rerank", json=body).json()["results"]
    scores = {each["index"]: each["relevance_score"] for each in results}
    assert scores[3] == scores[1] == expected[0][1] and scores[4] == 0
    raw = client.post(
        "/rerank", json={"query": QUERY, "texts": [QUERY], "raw_scores": True, "return_text": True}
    )
    assert raw.json() == [{"index": 0, "score": pytest.approx(3, abs=1e-3), "text": QUERY}]
    half_an_emoji = b'{"query": "a\\ud83d", "texts": ["b\\ud83d"], "return_text": true}'
    reply = client.post("/rerank", content=half_an_emoji, headers={"Content-Type": "application/json"})
    assert reply.json()[0]["text"] == "b\ufffd"


def test_its_own_routes_give_what_python_does(start, aligned_run):
    client, matcher = start().client, Matcher.load(aligned_run, precision="fp32")
    assert client.post("/faq/ask", json={"query": "卡不见了"}).json() == Faq.load(
        "index", precision="fp32"
    ).ask("卡不见了")
    assert client.post("/score", json={"pairs": [["三楼", "五楼"]]}).json()["scores"] == [
        matcher.predict(("三楼", "五楼"))
    ]
    assert (
        client.post("/explain", json={"text_a": "三楼", "text_b": "五楼"}).json()["logit"]
        == matcher.explain("三楼", "五楼").logit
    )
    assert {"/rerank", "/v2/rerank", "/faq/ask"} <= client.get("/openapi.json").json()["paths"].keys()
    client.get("/no-such-page")
    metrics = client.get("/metrics").text
    assert (
        'letdgl_request_seconds_count{route="/score",status="200"} 1.0' in metrics
        and "no-such" not in metrics
    )


def test_the_papers_model_is_served_without_an_faq(start, tiny_run):
    client = start(tiny_run).client
    assert len(client.post("/rerank", json={"query": QUERY, "texts": DOCUMENTS}).json()) == 3
    assert "no FAQ" in client.post("/faq/ask", json={"query": QUERY}).json()["error"]


def test_unanswered_questions_download_as_a_sheet_of_text(start):
    client = start().client
    for query in ("=1+1", "读者卡不见了", "？？？", "🦩x", "=1+1"):
        client.post("/faq/ask", json={"query": query})
    sheet = openpyxl.load_workbook(io.BytesIO(client.get("/faq/unanswered.xlsx").content)).active
    assert [row[:3] for row in sheet.values] == [
        ("question", "answer", "times"),
        ("=1+1", None, 2),
        ("🦩x", None, 1),
    ]
    assert sheet["A2"].data_type == "s"


def test_a_key_guards_all_but_health(start):
    client = start(key="secret").client
    routes = [
        *client.get("/openapi.json", auth=("", "secret")).json()["paths"],
        "/",
        "/page.js",
        "/openapi.json",
    ]
    for headers in ({}, {"Authorization": "Bearer secre"}, {"Authorization": "Basic !"}):
        assert [route for route in routes if client.get(route, headers=headers).status_code != 401] == [
            "/health"
        ]


def test_without_a_key_it_keeps_to_loopback(start, cli, monkeypatch):
    assert start().client.get("/info", headers={"Host": "faq.example"}).status_code == 403
    monkeypatch.delenv("LETDGL_API_KEY", raising=False)
    assert "LETDGL_API_KEY" in cli("serve", "index", "--host", "0.0.0.0").refusal()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in cli("serve", "index", "--port", taken.getsockname()[1]).refusal()


def test_bad_and_oversized_requests_are_refused_clearly(start):
    client = start().client
    for request, status, words in (
        ({"json": {"query": QUERY, "texts": ["好"] * 1001}}, 413, "limit is 1,000"),
        ({"json": {"query": QUERY, "texts": ["好" * 10_001]}}, 413, "limit is 10,000"),
        ({"content": b" " * (MAX_BODY_BYTES + 1)}, 413, "bytes"),
        ({"content": iter([b" " * MAX_BODY_BYTES, b" "])}, 413, "bytes"),
        ({"json": {"query": " ", "texts": ["好"]}}, 422, "empty"),
        ({"json": {"query": QUERY}}, 422, "`texts` or `documents`"),
        ({"json": {"query": QUERY, "texts": [1]}}, 422, "texts.0"),
        ({"content": b"{", "headers": {"Content-Type": "application/json"}}, 400, "JSON"),
        ({"data": {"query": QUERY}}, 400, "JSON"),
    ):
        reply = client.post("/rerank", **request)
        assert (reply.status_code, reply.json()["error_type"]) == (
            status,
            "Validation",
        ) and words in reply.json()["error"]
    assert client.post(
        "/rerank", json={"query": QUERY, "texts": ["好" * 10_001], "truncate": True}
    ).is_success


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses(start, monkeypatch):
    running, release, sizes, predict = start(), threading.Event(), [], Matcher.predict

    def held(self, pairs):
        sizes.append(len(pairs))
        release.wait(60)
        return predict(self, pairs)

    def score(text):
        return running.client.post("/score", json={"pairs": [[QUERY, text]]})

    monkeypatch.setattr(Matcher, "predict", held)
    monkeypatch.setattr(batcher, "MAX_WAITING_TEXTS", 3)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(score, QUERY)
        wait_for(lambda: sizes)
        others = [pool.submit(score, text) for text in (QUERY, "🦩", "\ue000")]  # the last gives no token
        wait_for(lambda: running.service.batcher.n_waiting == 3)
        refused = score("好")
        release.set()
    assert (refused.status_code, refused.json()["error_type"]) == (429, "Overloaded") and sizes[:2] == [1, 3]
    assert [each.result().status_code for each in others] == [200, 200, 422]
    assert others[0].result().json() == first.result().json() != others[1].result().json()


def test_changes_are_picked_up_without_dropping_a_request(start, cli):
    words = write_pairs("words.tsv", [("顺丰", "term")]).resolve()
    running, statuses, stop = start(words=words), set(), threading.Event()

    def answer(query):
        reply = running.client.post("/faq/ask", json={"query": query})
        statuses.add(reply.status_code)
        return reply.json()["answer"]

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
