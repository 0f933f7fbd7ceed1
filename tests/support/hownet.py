"""A small HowNet for the real OpenHowNet library, served from this machine."""

import contextlib
import http.server
import pickle
import re
import threading
import zipfile
from unittest import mock

from OpenHowNet import Download

SENSES = {"苹果": [["树", "水果"], ["电脑"]], "计算机": [["电脑"]]}
_DEFINITIONS = [
    ("苹果", "", "{tree|树:modifier={fruit|水果}}"),
    ("苹果", "", "{computer|电脑}"),
    ("计算机", "", "{computer|电脑}"),
]


def write_archive(path, definitions=_DEFINITIONS):
    """Each definition is a Chinese word, an English word and their sense in HowNet's notation."""
    entries = {
        str(i): {
            "No": str(i),
            "en_word": english,
            "en_grammar": "noun",
            "ch_word": chinese,
            "ch_grammar": "noun",
            "Def": text,
        }
        for i, (chinese, english, text) in enumerate(definitions)
    }
    sememes = {name: 1 for *_, text in definitions for name in re.findall(r"\w+\|\w+", text)}
    first = next(iter(sememes))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sememe_all", pickle.dumps(sememes))
        archive.writestr("sememe_triples_taxonomy.txt", f"{first} hypernym {first}\n")
        archive.writestr("HowNet_dict_complete", pickle.dumps(entries))


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.fault
        if fault == "silent":
            self.server.closing.wait(10)
            return
        if not self.server.archive.exists():
            self.send_error(404)
            return
        content = self.server.archive.read_bytes()
        self.send_response(200)
        if fault not in ("unsized", "unsized and cut"):
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        is_cut = fault in ("cut", "unsized and cut", "stalled")
        self.wfile.write(content[: len(content) // 2] if is_cut else content)
        if fault == "stalled":
            self.server.closing.wait(10)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hownet_server(folder):
    """Points the library at a loopback server and at `folder`.

    Yields the server: `archive` is the file that it serves, and `fault` how it misbehaves.
    """
    (folder / "served").mkdir(parents=True)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.archive = folder / "served" / "resources.zip"
        server.fault = None
        server.closing = threading.Event()
        write_archive(server.archive)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/resources.zip"
        try:
            with mock.patch.multiple(
                Download, OPENHOWNET_DATA_URL=url, OPENHOWNET_RESOURCE_PATH=str(folder / "library")
            ):
                yield server
        finally:
            server.closing.set()
            server.shutdown()
