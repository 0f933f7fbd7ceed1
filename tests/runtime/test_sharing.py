import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from letdgl.runtime.run import Run
from tests.support.hub import NAME, hub_server
from tests.support.samples import folder_content


def test_the_card_has_the_data_the_figures_and_the_terms_and_no_path(tiny_run, tiny_encoder):
    card = ModelCard.load(tiny_run / "README.md")
    assert (card.data.library_name, card.data.base_model) == ("letdgl", None)
    assert "| train | 281 pairs, from `train.tsv` |" in card.text and "jieba is MIT" in card.text
    assert f"| accuracy | {Run(tiny_run).index.kept_dev['accuracy']:.4f} |" in card.text
    assert str(tiny_encoder.parent) not in card.content


def test_a_readme_of_the_users_own_is_kept(cli, aligned_run, recipe_flags):
    shutil.copytree(aligned_run, "run")
    Path("run/README.md").write_text("My notes")
    assert "is your own" in cli("init", *recipe_flags, "--out", "run", "--overwrite").ok().stderr
    assert Path("run/README.md").read_text() == "My notes"


def test_what_the_user_added_to_the_card_outlasts_a_new_training(cli, tiny_run, tiny_cache, tiny_config):
    card = shutil.copytree(tiny_run, Path("run")) / "README.md"
    terms, section = "- Our corpus is for research only.", "## Use\n\nFirst this.\n\n```\nthen that\n```"
    text = card.read_text().replace("language: zh", "license: cc-by-4.0\nlanguage: zh")
    card.write_text(f"{text}{terms}\n\n{section}\n", newline="\r\n")
    for _ in range(2):
        data = ["--train", tiny_cache, "--dev", tiny_cache, "--config", tiny_config, "--epochs", 1]
        cli("train", *data, "--out", "run", "--overwrite").ok()
        found = ModelCard.load(card)
        assert (found.data.license, found.data.library_name) == ("cc-by-4.0", "letdgl")
        assert found.text.endswith(f"jieba is MIT.\n{terms}\n\n{section}\n")
        assert "| train | 60 pairs" in found.text and "281" not in found.text
        assert found.text.count("| accuracy |") == 1


def test_a_run_and_its_export_hold_no_path_and_no_machines_name(cli, tiny_cache, tmp_path):
    (tmp_path / "vectors.txt").write_text("1 2\n水果 0.5 1\n")
    (tmp_path / "words.tsv").write_text("退款\tsame\t退钱\n")
    data = ["--train", tiny_cache, "--dev", tiny_cache, "--epochs", 1]
    cli("train", *data, "--sememe-vectors", tmp_path / "vectors.txt", "--out", "runs/let").ok()
    cli("train", *data, "--model", "aligned", "--words", tmp_path / "words.tsv", "--out", "runs/words").ok()
    cli("export", "runs/words", "--out", "runs/export").ok()
    files = folder_content("runs")
    assert sum("tfevents" in name for name in files) == 2
    assert not [name for name in files if socket.gethostname() in Path(name).name.split(".")]
    assert not [name for name, content in files.items() if bytes(tmp_path.parent) in content]


@pytest.mark.slow
def test_a_failed_update_leaves_the_earlier_copy_and_a_gated_run_is_named(tiny_run, aligned_run, tmp_path):
    with hub_server(tiny_run, tmp_path / "hf") as hub:

        def find():
            code = f"from letdgl.storage.shared_runs import run_folder; print(run_folder({NAME!r}))"
            return subprocess.run(
                [sys.executable, "-c", code], env=hub.environment, capture_output=True, text=True
            )

        hub.refuses, hub.reason = "/resolve/", "GatedRepo"
        assert "is a gated repository" in find().stderr
        hub.refuses, hub.reason = None, "Forbidden"
        first = find().stdout
        hub.files, hub.refuses = folder_content(aligned_run), "run.json"
        broken_off = find()
        assert broken_off.stdout == first and "the copy from before" in broken_off.stderr
        assert Run(Path(first.strip())).load_model().config.kind == "let"
        hub.refuses = None
        assert Run(Path(find().stdout.strip())).load_model().config.kind == "aligned"


@pytest.mark.slow
def test_a_run_opens_from_the_hub_and_then_without_it(cli, tiny_run, tiny_cache, tmp_path):
    shared = shutil.copytree(tiny_run, tmp_path / "shared")
    (shared / "checkpoint.pt").write_text("a pickle")
    Path("runs").mkdir()
    with hub_server(shared, tmp_path / "hf") as hub:

        def python(*arguments):
            command = [sys.executable, *map(str, arguments)]
            return subprocess.run(command, env=hub.environment, capture_output=True, text=True)

        found = python("-m", "letdgl", "eval", NAME, tiny_cache, "--against", NAME, "--json")
        assert json.loads(found.stdout)["auc"] == cli("eval", tiny_run, tiny_cache, "--json").json()["auc"]
        assert (
            "neither here nor on the hub" in python("-m", "letdgl", "eval", "makers/other", tiny_cache).stderr
        )
        assert "no run at runs/private" in python("-m", "letdgl", "eval", "runs/private", tiny_cache).stderr
        assert not any(word in path for path in hub.asked for word in ("checkpoint", "logs", "private"))
        hub.refuses = "/"
        offline = python("-c", f"import letdgl; print(letdgl.Matcher.load({NAME!r}).threshold)")
        assert (
            float(offline.stdout) == Run(tiny_run).index.threshold
            and "the copy from before" in offline.stderr
        )
