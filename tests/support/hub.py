"""A stand-in for Hugging Face's hub, served from this machine."""

import contextlib
import http.server
import json
import os
import threading

from letdgl.storage.files import digest
from tests.support.samples import folder_content

NAME = "makers/tiny"


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.asked.append(path)
        if server.silent_on is not None and server.silent_on in path:
            server.closing.wait(60)
            return
        commit = digest(b"".join(server.files.values()))[:40]
        path = path.replace(f"/resolve/{commit}/", "/resolve/main/")
        files = {f"/{NAME}/resolve/main/{name}": content for name, content in server.files.items()}
        listing = {"id": NAME, "sha": commit, "siblings": [{"rfilename": name} for name in server.files]}
        content = (files | {f"/api/models/{NAME}": json.dumps(listing).encode()}).get(path)
        if server.refuses is not None and server.refuses in path:
            self.send_response(403)
            self.send_header("X-Error-Code", server.reason)
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.send_response(404 if content is None else 200)
        if content is None:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", digest(content or b""))
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content or b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hub_server(model, cache):
    """Serves the folder `model` as NAME to a child process that is given the server's `environment`.

    It notes each path in `asked`, ignores those that hold `silent_on`, and forbids those with `refuses`.
    """
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.asked = folder_content(model), []
        server.silent_on = server.refuses = None
        server.reason = "Forbidden"
        server.closing = threading.Event()
        server.environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        server.environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(cache),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
