"""The command that serves an index. It takes the place of the library's, and serves a run too."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import RuntimeFlags, WordsFile, with_groups
from letdgl.cli.serve import ServerFlags

log = logging.getLogger("letdgl.faq")

MessageLogPlace = Annotated[
    str | None,
    Option(
        metavar="FILE|URL|off", help="The service's log. Default: LETDGL_MESSAGE_LOG, or in your data folder."
    ),
]


@with_groups
def serve(
    source: Annotated[Path, Argument(metavar="INDEX|RUN", exists=True, help="Or an export of either.")],
    *,
    message_log: MessageLogPlace = None,
    keep_days: Annotated[float, Option(help="Messages are deleted after so many days.")] = 30,
    words: WordsFile = None,
    server: ServerFlags,
    runtime: RuntimeFlags,
) -> None:
    """Serve an FAQ and its workbench, reranking, scores and reasons over HTTP.

    The key for asking comes from LETDGL_API_KEY, and the keeper's from LETDGL_KEEPER_KEY.
    """
    from letdgl.serving.server import run_server
    from letdgl_faq.web.recorder import open_recorder
    from letdgl_faq.web.rights import KEEPER_KEY_VARIABLE, KeeperRights
    from letdgl_faq.web.routes import faq_routes
    from letdgl_faq.web.service import FaqService

    def load() -> FaqService:
        service = FaqService(source, rights, recorder, words=words, **vars(runtime))
        if service.has_index and rights.is_keeping_closed:
            log.info("The workbench is closed. Set %s to open it.", KEEPER_KEY_VARIABLE)
        return service

    rights = KeeperRights.from_environment(server.host, allows_no_key=server.no_key)
    recorder = open_recorder(source, message_log, keep_days)
    run_server(load, server.host, server.port, faq_routes)
