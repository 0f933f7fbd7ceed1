"""The command that runs the HTTP service."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import RuntimeFlags, WordsFile, with_groups

MessageLogPlace = Annotated[
    str | None,
    Option(
        metavar="FILE|URL|off",
        help="Where the service keeps messages. Default: LETDGL_MESSAGE_LOG, or a file in your data folder.",
    ),
]


@with_groups
def serve(
    source: Annotated[Path, Argument(metavar="INDEX|RUN", exists=True, help="Or an export of either.")],
    *,
    host: Annotated[str, Option(help="Beyond loopback it needs LETDGL_API_KEY, or --no-key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    no_key: Annotated[bool, Option("--no-key", help="Let anyone who reaches --host ask.")] = False,
    message_log: MessageLogPlace = None,
    keep_days: Annotated[float, Option(help="Messages are deleted after so many days.")] = 30,
    words: WordsFile = None,
    runtime: RuntimeFlags,
) -> None:
    """Serve an FAQ and its workbench, reranking, scores and reasons over HTTP.

    The key for asking comes from LETDGL_API_KEY, and the keeper's from LETDGL_KEEPER_KEY.
    """
    from letdgl.serving.server import serve as run_server

    run_server(
        source,
        host=host,
        port=port,
        allows_no_key=no_key,
        message_log=message_log,
        keep_days=keep_days,
        words=words,
        **vars(runtime),
    )
