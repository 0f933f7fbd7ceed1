"""The command that runs the HTTP service."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from typer import Option

from letdgl.cli.flags import RunFolder, RuntimeFlags, WordsFile, with_groups


@dataclass(frozen=True)
class ServerFlags:
    host: Annotated[
        str, Option(help="The address to listen on. Any but localhost needs LETDGL_API_KEY or --no-key.")
    ] = "127.0.0.1"
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")] = 8000
    no_key: Annotated[bool, Option("--no-key", help="Let anyone who reaches --host ask.")] = False
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Let this site's pages call the service. Repeatable.")
    ] = None


@with_groups
def serve(run: RunFolder, *, words: WordsFile = None, server: ServerFlags, runtime: RuntimeFlags) -> None:
    """Serve reranking, scores and reasons over HTTP. The key comes from LETDGL_API_KEY."""
    from letdgl.serving.reloading import watched_run
    from letdgl.serving.rights import Rights
    from letdgl.serving.server import run_server
    from letdgl.serving.service import Service

    rights = Rights.from_environment(server.host, allows_no_key=server.no_key)
    load = partial(watched_run, run, words=words, **vars(runtime))
    run_server(
        lambda: Service(run, load(), rights), server.host, server.port, origins=server.allow_origin or ()
    )
