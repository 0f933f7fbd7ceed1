"""The library works with the FAQ's package taken away."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx
import pytest

from tests.support.samples import DEMO, ROOT, write_pairs

# An editable install puts the whole checkout on the path, so that is replaced by the copy.
COMMAND = f"""
import sys
sys.path[:] = ["alone", *(each for each in sys.path if each != {str(ROOT)!r})]
from letdgl.cli import main
main()
"""


def letdgl(*arguments):
    environment = os.environ | {"PYTHONPATH": ""}
    command = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)


@pytest.mark.slow
def test_its_commands_run(recipe_flags, tiny_config, aligned_run):
    shutil.copytree(ROOT / "letdgl", "alone/letdgl")

    def output(*arguments):
        with letdgl(*arguments) as process:
            printed = process.stdout.read()
        assert process.returncode == 0, arguments
        return printed

    assert "faq" not in output("--help").lower()
    output("build", DEMO / "dev.tsv", "--out", "cache", *recipe_flags)
    output("train", "--train", "cache", "--config", tiny_config, "--out", "run")
    assert "Accuracy" in output("eval", "run", DEMO / "test.tsv") and "Pairs" in output("inspect", "cache")
    output("export", aligned_run, "--out", "export")
    rows = write_pairs("list.tsv", [("question", "answer"), ("快递到哪了", "查物流"), ("退款", "点退款")])
    assert "answer: 点退款" in output("rank", "export", "退款", rows, "--top", 1)
    with letdgl("serve", "run", "--port", 0) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            assert len(httpx.post(f"{url}/score", json={"pairs": [["退款", "退钱"]]}).json()["scores"]) == 1
            assert httpx.get(f"{url}/page/main.js").is_success
        finally:
            server.kill()


def test_its_tests_do_not_use_the_faq():
    own = [path for path in (ROOT / "tests").rglob("*.py") if "faq" not in path.relative_to(ROOT).parts]
    uses = re.compile(r"^ *(from|import) (letdgl_faq|.*\bFaq\b)", flags=re.M)
    assert [path.name for path in own if uses.search(Path(path).read_text(encoding="utf-8"))] == []


def test_the_version_is_that_of_the_changelogs_first_section(cli):
    (latest, *_) = re.findall("^## (.+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), flags=re.M)
    assert cli("--version").ok().stdout == f"letdgl {latest}\n"


def test_a_class_name_means_one_thing():
    sources = (path.read_text(encoding="utf-8") for path in ROOT.glob("letdgl*/**/*.py"))
    names = Counter(
        name for source in sources for name in re.findall(r"^class ([A-Z]\w*)", source, flags=re.M)
    )
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
