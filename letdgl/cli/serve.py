"""The command that runs the HTTP service."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import RuntimeFlags, WordsFile, with_groups


@with_groups
def serve(
    source: Annotated[Path, Argument(metavar="INDEX|RUN", exists=True, help="Or an export of either.")],
    *,
    host: Annotated[str, Option(help="Beyond loopback it needs LETDGL_API_KEY, or --no-key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    no_key: Annotated[bool, Option("--no-key", help="Let anyone who reaches --host use it.")] = False,
    words: WordsFile = None,
    runtime: RuntimeFlags,
) -> None:
    """Serve reranking, scores, reasons and the FAQ's page over HTTP. The key comes from LETDGL_API_KEY."""
    from letdgl.serving.server import serve as run_server

    run_server(source, host=host, port=port, allows_no_key=no_key, words=words, **vars(runtime))
