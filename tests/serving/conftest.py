import contextlib
import shutil

import pytest

from tests.support.serving import Postgresql, in_a_process, in_a_thread


@pytest.fixture(autouse=True)
def _no_settings_of_the_users(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("LETDGL_API_KEY", "LETDGL_KEEPER_KEY", "LETDGL_MESSAGE_LOG"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def index(library_index, tmp_path):
    return shutil.copytree(library_index, tmp_path / "index")


@pytest.fixture
def start(index):
    """Starts a real server on loopback, by default over a copy of the library's index in `index`."""
    with contextlib.ExitStack() as stack:
        yield lambda *folder, **settings: stack.enter_context(in_a_thread(*folder, **settings))


@pytest.fixture
def spawn(index):
    """Runs `letdgl serve` with these arguments."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(in_a_process(*arguments))


@pytest.fixture
def postgresql():
    with contextlib.closing(Postgresql()) as server:
        server.start()
        yield server
