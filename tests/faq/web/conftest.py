import contextlib
import shutil

import pytest

from tests.faq.web.postgresql import Postgresql
from tests.faq.web.running import in_a_thread
from tests.support.serving import in_a_process


@pytest.fixture
def index(library_index, tmp_path):
    return shutil.copytree(library_index, tmp_path / "index")


@pytest.fixture
def start(index):
    """Starts a real server on loopback, by default over a copy of the library's index in `index`."""
    with contextlib.ExitStack() as stack:
        yield lambda *folder, **settings: stack.enter_context(in_a_thread(*folder, **settings))


@pytest.fixture
def opened(start, visit):
    running = start()
    page = visit(running.link)
    page.wait_for_selector("nav a[href='#history']")
    return running, page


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
