"""No request stalls the rest."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from letdgl import Matcher
from letdgl.serving import guard, scheduler
from tests.support.serving import CARD, in_a_process, wait_for

LONG = "怎么申请退款" * 100
SHORT = "几点开门"


@pytest.fixture
def held(monkeypatch):
    """The batches that reach the model, but for one short pair. Each waits until `held.release` is set."""

    class Batches(list):
        release = threading.Event()

    batches, predict = Batches(), Matcher.predict

    def waiting(self, pairs):
        if pairs != [(SHORT, SHORT)]:
            batches.append(pairs)
            batches.release.wait(60)
        return predict(self, pairs)

    monkeypatch.setattr(Matcher, "predict", waiting)
    yield batches
    batches.release.set()


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses(start, held, monkeypatch):
    running = start()

    def score(text):
        return running.post("/score", pairs=[[CARD, text]])

    monkeypatch.setattr(scheduler, "MAX_WAITING_TEXTS", 5)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(score, CARD)
        wait_for(lambda: held)
        others = [pool.submit(score, text) for text in (CARD, "🦩", "\ue000")]  # the last gives no token
        wait_for(lambda: running.service.scheduler.n_waiting == 4)
        refused = score("好")
        held.release.set()
    assert (refused.status_code, refused.json()["error_type"]) == (429, "Overloaded")
    assert list(map(len, held[:2])) == [1, 3]
    assert [each.result().status_code for each in others] == [200, 200, 422]
    assert others[0].result().json() == first.result().json() != others[1].result().json()


def test_a_question_does_not_wait_for_long_work_and_a_smaller_request_overtakes_it(start, held):
    running = start()
    with ThreadPoolExecutor(2) as pool:
        large = pool.submit(running.post, "/score", pairs=[[LONG, LONG]] * 10)
        wait_for(lambda: held)
        assert running.post("/score", pairs=[[SHORT, SHORT]]).is_success
        pool.submit(running.post, "/score", pairs=[[CARD, LONG]])
        wait_for(lambda: running.service.scheduler.n_waiting == 11)
        held.release.set()
    assert len(large.result().json()["scores"]) == 10 and {len(batch) for batch in held} == {1}
    assert held.index([(CARD, LONG)]) <= 2


def test_work_whose_client_has_gone_is_dropped(start, held):
    running = start()
    with pytest.raises(httpx.ReadTimeout):
        running.client.post("/score", json={"pairs": [[LONG, LONG]] * 50}, timeout=httpx.Timeout(60, read=1))
    wait_for(lambda: held and running.service.scheduler.n_waiting == 0)
    held.release.set()
    assert running.post("/score", pairs=[[CARD, LONG]]).is_success and len(held) == 2


def test_large_bodies_cannot_fill_the_memory_nor_shut_out_a_question(start, held, monkeypatch):
    running, body = start(), {"query": CARD, "documents": [LONG * 20]}
    size = len(json.dumps(body, ensure_ascii=False).encode())
    monkeypatch.setattr(guard, "MAX_WAITING_BYTES", size + 10)
    monkeypatch.setattr(guard, "_SMALL_BODY", size // 2)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(running.post, "/rerank", **body)
        wait_for(lambda: held)
        assert (
            running.post("/rerank", **body).status_code == 429
            and running.post("/score", pairs=[[SHORT, SHORT]]).is_success
        )
        held.release.set()
    assert first.result().is_success and running.post("/rerank", **body).is_success


@pytest.mark.slow
def test_sigterm_stops_it_in_the_middle_of_large_requests(aligned_run):
    pairs = [[f"{number}{LONG}", f"{LONG}{number}"] for number in range(1000)]
    with in_a_process(aligned_run) as running, ThreadPoolExecutor(3) as pool:
        replies = [pool.submit(running.post, "/score", pairs=pairs) for _ in range(3)]
        wait_for(lambda: "letdgl_waiting_texts 3000" in running.client.get("/metrics").text)
        running.process.terminate()
        running.process.wait(10)
    assert {each.result().status_code for each in replies} <= {200, 503}
