"""A three-entry HowNet for the real OpenHowNet library, served from this machine."""

import contextlib
import functools
import http.server
import pickle
import threading
import zipfile
from unittest import mock

from OpenHowNet import Download

SENSES = {"苹果": [["树", "水果"], ["电脑"]], "计算机": [["电脑"]]}
_DEFINITIONS = [
    ("苹果", "{tree|树:modifier={fruit|水果}}"),
    ("苹果", "{computer|电脑}"),
    ("计算机", "{computer|电脑}"),
]


@contextlib.contextmanager
def hownet_server(folder):
    """Points the library at a loopback server and at `folder`. Yields the archive that is served."""
    served = folder / "served"
    served.mkdir(parents=True)
    entries = {
        str(i): {
            "No": str(i),
            "en_word": "x",
            "en_grammar": "noun",
            "ch_word": word,
            "ch_grammar": "noun",
            "Def": text,
        }
        for i, (word, text) in enumerate(_DEFINITIONS)
    }
    with zipfile.ZipFile(served / "resources.zip", "w") as archive:
        archive.writestr("sememe_all", pickle.dumps({"tree|树": 1, "fruit|水果": 1, "computer|电脑": 2}))
        archive.writestr("sememe_triples_taxonomy.txt", "")
        archive.writestr("HowNet_dict_complete", pickle.dumps(entries))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/resources.zip"
        try:
            with mock.patch.multiple(
                Download, OPENHOWNET_DATA_URL=url, OPENHOWNET_RESOURCE_PATH=str(folder / "library")
            ):
                yield served / "resources.zip"
        finally:
            server.shutdown()
