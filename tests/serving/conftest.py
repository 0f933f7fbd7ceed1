import contextlib

import pytest

from letdgl.serving.reloading import watched_run
from letdgl.serving.rights import Rights
from letdgl.serving.service import Service
from tests.support.serving import in_a_thread


@pytest.fixture
def start(aligned_run):
    """Starts the library's own service on loopback, by default over the untrained aligned run."""
    with contextlib.ExitStack() as stack:

        def start_(run=aligned_run, *, key=None, words=None, precision="auto"):
            watched = watched_run(run, words=words, device="cpu", precision=precision)
            return stack.enter_context(in_a_thread(Service(run, watched, Rights(key))))

        yield start_
