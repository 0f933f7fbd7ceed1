import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from letdgl.runtime.run import Run
from tests.support.hub import NAME, hub_server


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
