import contextlib
from pathlib import Path

from letdgl_faq.web.recorder import open_recorder
from letdgl_faq.web.rights import KeeperRights
from letdgl_faq.web.routes import faq_routes
from letdgl_faq.web.service import FaqService
from tests.support import serving

KEEPER = "keeper"


@contextlib.contextmanager
def in_a_thread(
    folder="index",
    *,
    key=None,
    keeper_key=KEEPER,
    no_key=False,
    words=None,
    log=None,
    keep_days=30,
    chat=False,
    origins=(),
):
    folder, rights = Path(folder).resolve(), KeeperRights(key, no_key, keeper_key, has_chat_page=chat)
    recorder = open_recorder(folder, log, keep_days)
    service = FaqService(folder, rights, recorder, words=words, device="cpu", precision="auto")
    with serving.in_a_thread(service, faq_routes, origins=origins) as running:
        if keeper_key == KEEPER and not key:
            running.client.headers.update(serving.bearer(KEEPER))
            running.link = f"{running.url}/#key={KEEPER}"
        yield running
