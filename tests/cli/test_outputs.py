import inspect
import shutil
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

from letdgl.cli import make_app
from letdgl.cli.outputs import FolderOutput, Output, marked
from tests.support.samples import DEMO, FAQ_DEMO, INPUTS, ROOT, folder_content, workbook

# What each command is given, beside its outputs.
ARGUMENTS = {
    "inspect": ["cache", "--find", "怎么"],
    "review": ["cache", "--count", 5],
    "relabel": ["pairs.tsv", "sheet.tsv"],
    "counterfactuals": ["cache", "--count", 5, "--overwrite"],
    "eval": ["run", "cache"],
    "predict": ["run", "cache"],
    "explain": ["run", "退款", "退钱", "--words", "words.tsv"],
    "duplicates": ["run", "cache"],
    "faq eval": ["index", "queries.tsv"],
    "faq sheet": ["index"],
    "faq review": ["index", "--message-log", "off"],
    "faq topics": ["index", "--message-log", "off"],
}
READ_ONLY = {"config", "plan", "folder", "source", "overlap", "compare"}
"""The paths that are inputs, though they need not exist when the command line is parsed."""


def commands(app=None, prefix=""):
    app = app or make_app()
    for each in app.registered_commands:
        yield prefix + (each.name or each.callback.__name__), each
    for group in app.registered_groups:
        yield from commands(group.typer_instance, f"{group.name} ")


FILE_OUTPUTS = [
    (name, flag)
    for name, command in commands()
    for flag, kind in marked(command.callback, Output).items()
    if not isinstance(kind, FolderOutput)
]


@pytest.fixture(scope="module")
def index(tmp_path_factory, cli, aligned_run):
    folder = tmp_path_factory.mktemp("indexes") / "index"
    log = ["--log", FAQ_DEMO / "log.tsv"]
    cli("faq", "build", FAQ_DEMO / "faq.tsv", *log, "--run", aligned_run, "--out", folder).ok()
    return folder


@pytest.fixture(autouse=True)
def _files(cli, aligned_run, recipe_flags, index):
    Path("run").symlink_to(aligned_run)
    Path("index").symlink_to(index)
    Path("words.tsv").write_text("退款\tsame\t退钱\n")
    Path("sheet.tsv").write_text("text_a\ttext_b\tdecision\n退款\t退钱\t1\n")
    shutil.copy(FAQ_DEMO / "queries.tsv", "queries.tsv")
    shutil.copy(DEMO / "train.tsv", "other.tsv")
    cli("build", shutil.copy(DEMO / "dev.tsv", "pairs.tsv"), *recipe_flags, "--out", "cache").ok()


def test_every_path_of_every_command_is_a_guarded_output_or_an_input():
    for name, command in commands():
        outputs = marked(command.callback, Output)
        for flag, each in inspect.signature(command.callback).parameters.items():
            if "pathlib.Path" in str(each.annotation) and flag not in outputs:
                option = each.annotation.__metadata__[0]
                assert option.exists or option.callback or flag in READ_ONLY, (name, flag)
    assert len(FILE_OUTPUTS) >= 13


@pytest.mark.parametrize(("command", "flag"), FILE_OUTPUTS)
def test_an_output_replaces_only_its_own_earlier_one(cli, command, flag):
    arguments = [*command.split(), *ARGUMENTS[command], f"--{flag}"]
    own = {"html": "own.html", "svg": "own.svg"}.get(flag, "own.xlsx")
    Path("link.tsv").symlink_to("pairs.tsv")
    shutil.copy(INPUTS / "faq" / "two-tabs.xlsx", "tabs.xlsx")
    before = folder_content(".")
    targets = ["pairs.tsv", "link.tsv", "queries.tsv", "words.tsv", "tabs.xlsx", "cache/manifest.json"]
    # A cleaned or relabelled table has the columns of any other pair file.
    for target in targets + ["other.tsv"] * (flag != "cleaned" and command != "relabel"):
        cli(*arguments, target).refusal()
    assert folder_content(".") == before
    Path(own).touch()
    for _ in range(2):
        cli(*arguments, own).ok()
        assert Path(own).stat().st_size


def test_a_caches_file_is_known_when_it_is_edited_or_moved_or_an_output_itself(cli, recipe_flags):
    cli("inspect", "cache", "--out", "all.tsv").ok()
    cli("build", "all.tsv", *recipe_flags, "--out", "second").ok()
    Path("elsewhere").mkdir()
    shutil.copy("all.tsv", "elsewhere")
    Path("all.tsv").write_text(Path("all.tsv").read_text().replace("怎么", "如何"))
    for target in ("all.tsv", "elsewhere/all.tsv"):
        assert "second was built from" in cli("inspect", "second", "--limit", 1, "--out", target).refusal()


def test_a_cache_of_an_earlier_release_knows_its_file_by_its_pairs(cli):
    cache = ROOT / "tests" / "fixtures" / "format-2" / "cache"
    cli("predict", "run", cache, "--out", "scored.tsv").ok()
    rows = [line.split("\t")[:3] for line in Path("scored.tsv").read_text().splitlines()]
    Path("source.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    assert "was built from" in cli("duplicates", "run", cache, "--cleaned", "source.tsv").refusal()
    cli("predict", "run", cache, "--out", "scored.tsv").ok()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda book: book.active.cell(1, 6, "checked"),
            "a column that would not be written again (checked)",
        ),
        (lambda book: book.active.cell(3, 8, "wrong?"), "(column 8)"),
        (lambda book: book.create_sheet("notes"), "2 sheets"),
        (lambda book: setattr(book.active["A2"], "comment", Comment("wrong?", "")), "comments"),
    ],
)
def test_what_the_user_added_to_an_output_is_not_dropped(cli, change, cause):
    cli("predict", "run", "pairs.tsv", "--out", "scored.xlsx").ok()
    change(book := openpyxl.load_workbook("scored.xlsx"))
    book.save("scored.xlsx")
    assert cause in cli("predict", "run", "pairs.tsv", "--out", "scored.xlsx").refusal()


def test_an_faqs_sheet_is_not_written_over_other_tabs(cli):
    cli("faq", "sheet", "index", "--out", "faq.xlsx").ok()
    workbook("faq.xlsx", faq=list(openpyxl.load_workbook("faq.xlsx").active.values), notes=[])
    assert "sheets" in cli("faq", "sheet", "index", "--out", "faq.xlsx").refusal()


def test_two_outputs_are_not_one_file(cli):
    assert "are one file" in cli("inspect", "cache", "--pair", 0, "--html", "x", "--svg", "./x").refusal()
