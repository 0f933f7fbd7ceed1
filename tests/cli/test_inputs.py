"""Users' files through the commands, with the right result of each."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from letdgl.cache.folder import Cache
from tests.support.samples import INPUTS, write_pairs


@pytest.fixture
def build(cli, recipe_flags):
    return lambda name, *flags: cli("build", INPUTS / name, *recipe_flags, *flags)


@pytest.mark.parametrize(
    "arguments",
    [
        ["label-first.txt"],
        ["id-column-tabs.csv"],
        ["excel-title.csv"],
        ["pairs.jsonl"],
        ["excel-gbk.csv"],
        ["one-bad-row.tsv", "--skip-bad-rows"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_every_form_of_the_clean_file_is_the_same_cache(build, arguments):
    build("clean.tsv", "--out", "cache").ok()
    clean = [pair[:3] for pair in Cache(Path("cache")).pairs()]
    log = build(*arguments, "--out", "cache").ok().stderr
    assert [pair[:3] for pair in Cache(Path("cache")).pairs()] == clean and "texts from column" in log
    # A pair remembers its row, which a skipped one moves.
    assert ("is up to date" in log) == ("--skip-bad-rows" not in arguments)
    summary = Cache(Path("cache")).manifest.summary
    assert (summary.pairs, summary.positives) == (4, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["excel-gbk.csv", "--encoding", "utf-8"], "Leave --encoding out"),
        (["scores.tsv"], "label 4"),
        (["one-bad-row.tsv"], "line 3"),
        (["missing.tsv"], "does not exist"),
        (["clean.tsv", "--lexicon", INPUTS / "not-vectors.txt"], "Expected one JSON object"),
        (["clean.tsv", "--sememe-vectors", INPUTS / "not-vectors.txt"], "Expected word2vec"),
        (["clean.tsv", "--user-dict", "missing.txt"], "missing.txt"),
        (["clean.tsv", "--segmenters", ""], "recipe.segmenters"),
    ],
)
def test_a_bad_file_is_one_message_and_no_cache(build, arguments, message):
    assert message in build(*arguments).refusal()
    assert not Path("graphs").exists()


def test_grades_need_their_flag(build):
    assert "--match-from" in build("pairs/graded.tsv", "--skip-bad-rows").refusal()
    build("pairs/graded.tsv", "--match-from", 4, "--out", "cache").ok()
    assert Cache(Path("cache")).manifest.summary.positives == 3


def test_hard_text_gives_valid_graphs_with_the_real_segmenters(cli):
    cli("build", INPUTS / "hard-text.tsv", "--lexicon", "sample", "--out", "cache").ok()
    pairs = [cli("inspect", "cache", "--pair", index, "--json").json() for index in range(5)]
    typed = [
        line.split("\t")[:2] for line in (INPUTS / "hard-text.tsv").read_text(encoding="utf-8").splitlines()
    ]
    assert [[pair[side]["text"] for side in "ab"] for pair in pairs] == typed
    for text in (pair[side] for pair in pairs for side in "ab"):
        assert all(word["text"] == text["text"][word["start"] : word["end"]] != "" for word in text["words"])
        assert {token for word in text["words"] for token in word["tokens"]} == set(
            range(len(text["tokens"]))
        )
    assert "1.5" in [word["text"] for word in pairs[1]["a"]["words"]]
    assert not any(word["senses"] for word in pairs[3]["a"]["words"])
    assert "holds pairs 0 to 4" in cli("inspect", "cache", "--pair", 5).refusal()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("flag", [None, "--lexicon", "--user-dict", "--sememe-vectors"])
def test_an_endless_line_is_refused_under_a_cap_on_memory(flag):
    with Path("huge.txt").open("wb") as file:
        file.truncate(4_000_000_000)
    arguments = [INPUTS / "clean.tsv", flag, "huge.txt"] if flag else ["huge.txt"]
    result = subprocess.run(
        [sys.executable, "-m", "letdgl", "build", *arguments, "--lexicon", "sample"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (500_000_000,) * 2),
        check=False,
    )
    assert result.returncode == 1 and "line 1" in result.stderr and "1,000,000" in result.stderr


def test_help_and_a_summary_import_no_heavy_library(tiny_cache):
    inspect = ["inspect", tiny_cache]
    for arguments in (["--help"], ["train", "--help"], inspect):
        command = [sys.executable, "-X", "importtime", "-m", "letdgl", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert (
            "typer" in imported
            and not {"torch", "dgl", "transformers", "pandas", "sklearn", "jieba"} & imported
        )


def test_control_characters_never_reach_the_terminal(cli, recipe_flags):
    name = write_pairs("a\x1b[31m.tsv", [("好\x9b31m", "你\x1b[0m好", 1)])
    built = cli("build", name, *recipe_flags, "--out", "cache").ok()
    pair = cli("inspect", "cache", "--pair", 0, "--json")
    assert pair.json()["a"]["text"] == "好\x9b31m"
    assert not {"\x1b", "\x9b"} & set(built.stderr + pair.stdout + cli("inspect", name).refusal())


def test_stdout_is_utf8_whatever_the_pipe(cli, recipe_flags, monkeypatch):
    cli("build", INPUTS / "hard-text.tsv", *recipe_flags, "--out", "cache").ok()
    monkeypatch.setenv("PYTHONIOENCODING", "gbk")
    command = [sys.executable, "-m", "letdgl", "inspect", "cache", "--pair", "2"]
    assert "[SEP]是什么😀" in subprocess.run(command, capture_output=True, check=True).stdout.decode()


def test_what_was_read_is_told_once_and_predict_claims_nothing_of_labels(cli, tiny_run):
    file = INPUTS / "excel-gbk.csv"
    assert cli("eval", tiny_run, file).ok().stderr.count("is read as gb18030") == 1
    log = cli("predict", tiny_run, file).ok().stderr
    assert "texts from column" in log and "labels" not in log
