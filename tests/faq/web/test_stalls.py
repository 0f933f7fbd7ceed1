"""No client holds up the others."""

import contextlib
import socket

from letdgl import Faq
from letdgl.serving import connections, guard
from letdgl_faq.index import parts as saving
from tests.support.serving import CARD


def connected(stack, running):
    return stack.enter_context(
        socket.create_connection(("127.0.0.1", int(running.url.rpartition(":")[2])), 30)
    )


def test_uploads_that_never_finish_stop_no_question_and_are_ended(start, monkeypatch):
    monkeypatch.setattr(guard, "MAX_WAITING_BYTES", 200_000)
    monkeypatch.setattr(guard, "_SECONDS_OF_SILENCE", 2)
    running = start()
    with contextlib.ExitStack() as stack:
        stalled = [connected(stack, running) for _ in range(8)]
        for each in stalled:
            each.sendall(
                b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 60001\r\n\r\n" + b" " * 60_000
            )
        assert running.ask(CARD)["is_match"]
        assert {each.recv(12) for each in stalled} == {b"HTTP/1.1 408"}


def test_idle_connections_make_room_for_new_ones(start, monkeypatch):
    monkeypatch.setattr(connections, "_MOST", 10)
    running = start()
    with contextlib.ExitStack() as stack:
        idle = [connected(stack, running) for _ in range(30)]
        assert running.client.get("/health").is_success
        with contextlib.suppress(ConnectionResetError):
            assert idle[0].recv(1) == b""


def test_a_reader_that_edits_overtake_loads_the_model_once(index, monkeypatch):
    writer, load_model, loads = Faq.load(index), saving.load_model, []

    def overtaken(*arguments):
        loads.append(arguments)
        assert len(loads) == 1
        with writer.editing() as latest:
            latest.update(CARD, answer="请到二楼。")
        return load_model(*arguments)

    monkeypatch.setattr(saving, "load_model", overtaken)
    assert Faq.load(index).ask(CARD)["answer"] == "请到二楼。"
