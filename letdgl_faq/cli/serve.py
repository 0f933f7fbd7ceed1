"""The command that serves an index. It takes the place of the library's, and serves a run too."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from letdgl.cli.flags import RuntimeFlags, WordsFile, with_groups
from letdgl.cli.serve import ServerFlags

log = logging.getLogger("letdgl.faq")

MessageLogPlace = Annotated[
    str | None,
    Option(
        metavar="FILE|URL|off",
        help="Where messages are logged. Default: LETDGL_MESSAGE_LOG, or a file in your data folder.",
    ),
]


@with_groups
def serve(
    source: Annotated[
        Path,
        Argument(metavar="INDEX|RUN", help="An index, a run, an export, or a new folder for an empty FAQ."),
    ],
    *,
    message_log: MessageLogPlace = None,
    keep_days: Annotated[float, Option(help="Messages are deleted after so many days.")] = 30,
    chat: Annotated[
        bool, Option("--chat", help="Serve customers a page at /chat, which needs no key.")
    ] = False,
    encoder: Annotated[
        str | None, Option(help="The encoder of a new FAQ: a Hugging Face name or a folder.")
    ] = None,
    words: WordsFile = None,
    server: ServerFlags,
    runtime: RuntimeFlags,
) -> None:
    """Serve a model's scores and reranking, or an FAQ with its workbench, over HTTP.

    The key for asking comes from LETDGL_API_KEY, and the keeper's from LETDGL_KEEPER_KEY.
    """
    from letdgl.serving.server import run_server
    from letdgl.storage.shared_runs import run_folder
    from letdgl_faq.jobs.building import start_index
    from letdgl_faq.store.models import ModelRequest
    from letdgl_faq.web.recorder import open_recorder
    from letdgl_faq.web.rights import KEEPER_KEY_VARIABLE, KeeperRights
    from letdgl_faq.web.routes import faq_routes
    from letdgl_faq.web.service import FaqService

    def load() -> FaqService:
        service = FaqService(source, rights, recorder, words=words, **vars(runtime))
        if service.has_index and not rights.keeper_key:
            log.info("The workbench is closed. Set %s to open it.", KEEPER_KEY_VARIABLE)
        return service

    rights = KeeperRights.from_environment(server.host, allows_no_key=server.no_key)
    rights = replace(rights, has_chat_page=chat)
    if rights.keeper_key and source.parent.is_dir() and not any(source.glob("*.json")):
        log.info("%s holds no FAQ yet, so an empty one is started. Fill it on the page.", source)
        start_index(source, ModelRequest(settings=[{"model": {"encoder": encoder}}], **vars(runtime)))
    elif encoder:
        raise BadParameter("--encoder is for a new FAQ. `letdgl faq build` changes that of an index.")
    source = run_folder(source)
    recorder = open_recorder(source, message_log, keep_days)
    run_server(load, server.host, server.port, faq_routes, origins=server.allow_origin or ())
