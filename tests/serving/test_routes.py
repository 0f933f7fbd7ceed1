import numpy as np
import pytest

from benchmarks.shapes import SHAPES
from letdgl import Matcher
from letdgl.limits import MAX_BODY_BYTES
from tests.support.samples import write_pairs
from tests.support.serving import wait_for

QUERY, DOCUMENTS = "怎么申请退款", ["🦩天气好？", "怎么申请退款", "Carson City is the capital of Nevada."]


@pytest.fixture(scope="module")
def expected(aligned_run):
    scores = Matcher.load(aligned_run, precision="fp32").predict([(QUERY, text) for text in DOCUMENTS])
    return [(index, pytest.approx(scores[index], abs=1e-5)) for index in np.argsort(-scores)]


def test_coheres_clients_rerank(start, aligned_run, expected):
    import cohere

    url = start(aligned_run, key="secret", precision="fp32").url
    first = cohere.Client("secret", base_url=url).rerank(
        query=QUERY, documents=[{"text": text} for text in DOCUMENTS]
    )
    second = cohere.ClientV2("secret", base_url=url).rerank(
        model="any", query=QUERY, documents=DOCUMENTS, top_n=2
    )
    assert [(each.index, each.relevance_score) for each in first.results] == expected
    assert first.results[0].document.text == QUERY
    assert [(each.index, each.relevance_score) for each in second.results] == expected[:2]
    with pytest.raises(cohere.UnauthorizedError):
        cohere.ClientV2("wrong", base_url=url).rerank(model="any", query=QUERY, documents=DOCUMENTS)


def test_llama_indexs_tei_client_reranks(start, aligned_run, expected):
    from llama_index.core.schema import NodeWithScore, TextNode
    from llama_index.postprocessor.tei_rerank import TextEmbeddingInference

    reranker = TextEmbeddingInference(
        base_url=start(aligned_run, key="secret", precision="fp32").url, auth_token="Bearer secret", top_n=2
    )
    nodes = reranker.postprocess_nodes(
        [NodeWithScore(node=TextNode(text=text)) for text in DOCUMENTS], query_str=QUERY
    )
    assert [(node.text, node.score) for node in nodes] == [
        (DOCUMENTS[index], score) for index, score in expected[:2]
    ]


def test_what_dify_and_fastgpt_send(start, aligned_run, expected):
    client = start(aligned_run, precision="fp32").client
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
    client, matcher = start(aligned_run, precision="fp32").client, Matcher.load(aligned_run, precision="fp32")
    assert client.post("/score", json={"pairs": [["三楼", "五楼"]]}).json()["scores"] == [
        matcher.predict(("三楼", "五楼"))
    ]
    assert (
        client.post("/explain", json={"text_a": "三楼", "text_b": "五楼"}).json()["logit"]
        == matcher.explain("三楼", "五楼").logit
    )
    assert {"/rerank", "/v2/rerank", "/score"} <= client.get("/openapi.json").json()["paths"].keys()
    client.get("/no-such-page")
    metrics = client.get("/metrics").text
    assert (
        'letdgl_request_seconds_count{route="/score",status="200"} 1.0' in metrics
        and "no-such" not in metrics
    )


def test_the_papers_model_is_served(start, tiny_run):
    client = start(tiny_run).client
    assert len(client.post("/rerank", json={"query": QUERY, "texts": DOCUMENTS}).json()) == 3


def test_bad_and_oversized_requests_are_refused_clearly(start):
    client = start().client
    for request, status, words in (
        ({"json": {"query": QUERY, "texts": ["好"] * 1001}}, 413, "limit is 1,000"),
        ({"json": {"query": QUERY, "texts": ["好" * 10_001], "truncate": False}}, 413, "limit is 10,000"),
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


@pytest.mark.parametrize("route", ["/rerank", "/v1/rerank"])
def test_a_long_or_unreadable_document_does_not_fail_the_others(start, route):
    documents = ["\ue000", f"{QUERY}\n{'好' * 50_000}", "好" * 50_000]
    reply = start().client.post(route, json={"query": QUERY, "documents": documents}).json()
    assert [each["index"] for each in reply["results"]] == [1, 2, 0] and reply["usage"]["total_tokens"] > 0
    assert reply["results"][0]["document"]["text"] == documents[1]


def test_the_row_that_holds_the_question_comes_first_in_each_platforms_shape(start):
    client = start().client
    rows = [
        ("图书馆几点开门", "每天八点开馆。"),
        (QUERY, "请在订单页点击退款，三天到账。"),
        ("借书证丢了", "请补办。"),
    ]
    for shape in SHAPES.values():
        documents = [shape.format(id=number, q=q, a=a) for number, (q, a) in enumerate(rows, 11)]
        best = client.post("/v1/rerank", json={"query": QUERY, "documents": documents}).json()["results"][0]
        assert best["index"] == 1 and best["relevance_score"] > 0.5, shape


def test_health_answers_head_without_a_key(start):
    assert start(key="secret").client.head("/health").status_code == 200


def test_changed_corrections_are_picked_up_and_broken_ones_are_not(start):
    words = write_pairs("words.tsv", [("顺丰", "term")]).resolve()
    running = start(words=words)

    def is_same():
        other, itself = running.post("/score", pairs=[["顺丰", "SF"], ["顺丰", "顺丰"]]).json()["scores"]
        return other == pytest.approx(itself)

    assert not is_same()
    write_pairs(words, [("顺丰", "same", "SF")])
    wait_for(is_same)
    write_pairs(words, [("顺丰", "neither", "SF")])
    wait_for(lambda: "letdgl_stale 1.0" in running.client.get("/metrics").text)
    assert is_same()
