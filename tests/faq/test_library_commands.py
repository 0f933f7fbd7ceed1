"""What the FAQ adds to rank, train and export."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from letdgl import Faq
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.runtime.run import Run
from letdgl.training.data import Sources, as_trained_on, open_pairs
from letdgl_faq.sheets.pairs import SheetPairReader
from tests.support.samples import DEMO, FAQ_DEMO, INPUTS, LIBRARY_FAQ, write_pairs


def test_rank_gives_a_row_once_by_its_best_wording(cli, tiny_run):
    command = ["rank", tiny_run, "读者卡不见了", INPUTS / "faq" / "similar-in-a-cell.csv", "--json"]
    assert sorted(hit["corpus_id"] for hit in cli(*command).json()["results"]) == [0, 1, 2]
    (hit,) = cli(*command, "--shortlist", 1, "--top", 1).json()["results"]
    assert (hit["corpus_id"], hit["text"], hit["wording"]) == (0, "借书证丢了怎么办", "读者卡不见了")
    assert hit["extra"]["答案"] == "请到一楼服务台补办。"


def test_an_faq_sheet_trains(cli, recipe_flags):
    result = cli(
        "train", "--model", "aligned", "--train", LIBRARY_FAQ, *recipe_flags, "--epochs", 1, "--out", "run"
    )
    assert "is an FAQ sheet" in result.ok().stderr and Run(Path("run")).index.finished


@pytest.mark.parametrize("seed", range(2))
def test_a_sheets_dev_pairs_hold_no_wording_that_is_trained_on(tiny_recipe, seed):
    rows = [(f"{number}号怎么{verb}", f"答案{number}") for number in range(12) for verb in "退换买付查看"]
    sheet = write_pairs(
        "faq.tsv", [("问题", "答案"), *rows, *((f"{each}号怎么退", "别的") for each in range(3))]
    )
    sources = Sources(train=[sheet, DEMO / "dev.tsv"], reader=SheetPairReader())
    config = make_config(UNTRAINED, {"training": {"seed": seed, "dev_fraction": 0.3}})
    opened, corrections = (
        open_pairs(sources, config, tiny_recipe, is_resumed=False),
        tiny_recipe.corrections(),
    )
    data = as_trained_on(
        opened, sources, config, tiny_recipe, corrections, encoder="", device=torch.device("cpu")
    )
    train, dev = (
        {
            text
            for table in part.tables()
            for text in table.graphs.texts[table.members].ravel()
            if re.match(r"\d+号", text)
        }
        for part in data
    )
    assert min(len(train), len(dev)) >= 20 and not train & dev
    assert opened.dev.distinct_labels() == {0, 1}


def test_a_sheet_that_cannot_be_split_asks_for_dev(cli, recipe_flags):
    sheet = write_pairs("faq.tsv", [("问题", "答案"), ("退款", "甲说"), ("退钱", "甲说"), ("发票", "乙说")])
    assert "give --dev" in cli("train", "--train", sheet, *recipe_flags, "--out", "run").refusal()


@pytest.fixture(scope="module")
def exported(tmp_path_factory, cli, trained_aligned_run):
    """An index, and its export."""
    folder = tmp_path_factory.mktemp("exported")
    cli("faq", "build", FAQ_DEMO / "faq.tsv", "--run", trained_aligned_run, "--out", folder / "index").ok()
    cli("export", folder / "index", "--out", folder / "export").ok()
    return folder / "index", folder / "export"


@pytest.mark.slow
def test_an_export_answers_and_is_rebuilt_without_torch(exported):
    shutil.copytree(exported[1], "export")
    code = f"""
import sys
from letdgl.cli import main
import letdgl.serving.server, letdgl_faq.web.routes
for command in (["build", r"{FAQ_DEMO / "faq.tsv"}", "--out", "export"], ["ask", "export", "怎么开发票"]):
    sys.argv = ["letdgl", "faq", *command]
    try:
        main()
    except SystemExit as end:
        assert not end.code, end.code
assert not {{"torch", "dgl", "transformers"}} & sys.modules.keys()
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert result.returncode == 0 and "电子发票" in result.stdout, result.stderr


@pytest.mark.slow
def test_an_indexs_export_answers_as_it_does(exported):
    original, copy = (Faq.load(folder).ask("如何退款") for folder in exported)
    assert copy == original


def test_an_index_takes_over_the_corrections_of_its_run(cli, tiny_cache):
    words = write_pairs("words.tsv", [("快递", "same", "SF")])
    cli(
        "train", "--model", "aligned", "--train", tiny_cache, "--epochs", 1, "--words", words, "--out", "run"
    ).ok()
    cli("faq", "build", LIBRARY_FAQ, "--run", "run", "--out", "index").ok()
    assert (
        "Keeping the index's 1 corrections" in cli("faq", "build", LIBRARY_FAQ, "--out", "index").ok().stderr
    )
