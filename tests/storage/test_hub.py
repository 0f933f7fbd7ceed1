import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.hub import NAME, hub_server
from tests.support.samples import folder_content, write_sentence_encoder

POOLING = {"modules.json": b"[]", "config_sentence_transformers.json": b"{}", "1_Pooling/config.json": b"{ }"}
UNUSED = {"pytorch_model.bin": b"1", "onnx/model.onnx": b"2", "openvino/config.json": b"3", "code.py": b"4"}


@pytest.fixture
def hub(tiny_encoder, tmp_path):
    with hub_server(tiny_encoder, tmp_path / "cache") as server:
        yield server


def find(hub, need="POOLING", name=NAME, seconds=20):
    """The folder, or the refusal. The hub's library reads its settings once, so this takes a process."""
    code = f"""
from letdgl.errors import LetdglError
from letdgl.storage import hub
hub._SECONDS_TO_ANSWER = {seconds}
try:
    print(hub.hub_folder({name!r}, hub.Need.{need}))
except LetdglError as error:
    print(error)
"""
    hub.asked.clear()
    result = subprocess.run(
        [sys.executable, "-c", code], env=hub.environment, capture_output=True, text=True, timeout=30
    )
    assert result.returncode == 0, result.stderr
    hub.warnings = result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("pooling", [POOLING, {}])
def test_only_what_is_needed_is_downloaded_and_then_the_hub_is_not_asked(hub, pooling):
    needed = hub.files | pooling
    hub.files = needed | UNUSED
    assert folder_content(find(hub, "TOKENIZER")).keys() == needed.keys() - {"model.safetensors"}
    folder = find(hub)
    assert folder_content(folder) == needed
    hub.silent_on = ""
    assert find(hub) == folder and not hub.asked


@pytest.mark.parametrize("silent_on", ["", "/resolve/"])
def test_a_silent_hub_is_given_up_and_the_remedies_are_named(hub, silent_on):
    hub.silent_on = silent_on
    message = find(hub, seconds=1)
    assert "no answer in 1 seconds" in message and "HF_ENDPOINT" in message and "local folder" in message
    assert f"`letdgl fetch DIR --encoder {NAME}`" in message


def test_a_hub_that_is_down_is_told_from_a_wrong_name(hub):
    assert "no folder makers/other, and no public model" in find(hub, name="makers/other")
    assert "no folder ./models/mine" in find(hub, name="./models/mine") and not hub.asked
    hub.shutdown()
    hub.server_close()
    assert "(Connection refused). Set HF_ENDPOINT" in find(hub)


def test_a_download_that_broke_off_is_not_taken_for_a_model_without_pooling(hub):
    hub.files |= POOLING
    hub.refuses = "modules.json"
    assert "Cannot download" in find(hub) and "403" in find(hub, "WEIGHTS")
    hub.refuses = None
    assert folder_content(find(hub)) == hub.files


def test_a_gated_encoder_is_named_as_gated(hub):
    hub.refuses, hub.reason = "/resolve/", "GatedRepo"
    assert "is a gated repository" in find(hub)


def test_an_update_that_broke_off_leaves_the_earlier_copy_in_use(hub):
    folder = Path(find(hub))
    (folder.parents[1] / ".no_exist" / folder.name / "modules.json").unlink()
    hub.files, hub.refuses = hub.files | POOLING, "model.safetensors"
    assert "403" in find(hub)
    assert find(hub, "WEIGHTS") == str(folder) and not hub.asked


def test_a_copy_that_another_program_cached_is_completed(hub):
    hub.files |= POOLING
    folder = Path(find(hub))
    hub.refuses = ""
    (folder / "config_sentence_transformers.json").unlink()
    assert find(hub) == str(folder) and "read without one" in hub.warnings
    (folder / "modules.json").unlink()
    assert find(hub, "WEIGHTS") == str(folder) and not hub.asked
    assert f"give --encoder {folder}." in find(hub)
    hub.refuses = None
    assert folder_content(find(hub)) == hub.files


@pytest.mark.slow
def test_no_library_asks_the_hub_about_a_cached_encoder(tmp_path):
    with hub_server(write_sentence_encoder(tmp_path / "model", prompt="问："), tmp_path / "cache") as hub:
        find(hub)
        shutil.rmtree(tmp_path / "model")
        hub.asked.clear()
        flags = ["--encoder", NAME, "--lexicon", "none", "--segmenters", "jieba", "--max-tokens", "64"]
        command = [sys.executable, "-m", "letdgl", "init", *flags, "--out", "run"]
        subprocess.run(command, env=hub.environment, check=True)
        assert not hub.asked
