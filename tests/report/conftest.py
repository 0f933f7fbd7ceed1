import json
import shutil
from pathlib import Path

import pytest

from letdgl.cache.folder import Cache
from tests.report.samples import HOSTILE, MARKUP
from tests.support.samples import INPUTS, write_pairs


@pytest.fixture(autouse=True)
def _plain_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def cache(tiny_cache):
    return Cache(tiny_cache)


@pytest.fixture(scope="session")
def hard_cache(tmp_path_factory, cli, recipe_flags):
    """The five hard pairs, then one of the greatest length, then one of odd characters."""
    folder = tmp_path_factory.mktemp("hard")
    rows = [line.split("\t") for line in (INPUTS / "hard-text.tsv").read_text(encoding="utf-8").splitlines()]
    rows += [
        ("苹果手机怎么截图好看" * 1000, "W" * 700, 1),
        ("cafe\u0301s ❤\ufe0f 👨\u200d👩\u200d👧 红\u202e色\x1b[2J", MARKUP, 0),
    ]
    cli("build", write_pairs(folder / "hard.tsv", rows), "--out", folder / "cache", *recipe_flags).ok()
    return Cache(folder / "cache")


@pytest.fixture
def strangers_cache(tiny_cache):
    """Every name in its manifest is hostile, and its counts make no sense."""
    folder = Path(shutil.copytree(tiny_cache, "<i>[red]:smile:"))
    manifest = json.loads((folder / "manifest.json").read_bytes())
    del manifest["checksum"]
    manifest["recipe"] = {"part": HOSTILE, HOSTILE: "value"}
    manifest["summary"] |= {
        "positives": 10**6,
        "nodes": {HOSTILE: 1},
        "edges": {HOSTILE: 1},
        "distributions": {HOSTILE: {"-5": 1, str(10**12): 1}, "empty": {}, "zero": {"1": 0}},
        "words_without_senses": [["<i>\x1b[red]", 3]],
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return Cache(folder)
