import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from letdgl import Matcher
from letdgl.errors import LetdglError
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.runtime import untrained
from letdgl.runtime.onnx.exported import Export, QuantisedEmbeddings
from letdgl.runtime.untrained import untrained_export
from tests.support.samples import DEMO, folder_content


def settings(encoder, **recipe):
    recipe = {"lexicon": "sample", "segmenters": ["jieba", "chars"]} | recipe
    return {"recipe": recipe, "model": {"encoder": str(encoder)}}


@pytest.fixture(scope="module")
def config(tiny_encoder):
    return make_config(settings(tiny_encoder), UNTRAINED)


def test_it_scores_as_the_untrained_run_in_one_precision(config, aligned_run):
    folder = untrained_export(config, "int8")
    scores, expected = (Matcher.load(each).predict(DEMO / "dev.tsv") for each in (folder, aligned_run))
    assert 0 < np.abs(scores - expected).max() < 0.03
    assert [path.name for path in folder.glob("encoder.*")] == ["encoder.int8.onnx"]
    assert np.load(folder / "embeddings.npy").dtype == np.int8
    with pytest.raises(LetdglError, match="export --precision fp32"):
        Matcher.load(folder, precision="fp32")
    with pytest.raises(LetdglError, match="fp32 or int8"):
        untrained_export(config, "bf16")


def test_it_is_found_again_without_torch(config, tiny_encoder):
    code = f"""
import sys
from letdgl.models.registry import UNTRAINED, make_config
from letdgl.runtime.untrained import untrained_export
print(untrained_export(make_config({settings(tiny_encoder)!r}, UNTRAINED), "int8"))
assert not {{"torch", "dgl", "transformers"}} & sys.modules.keys()
"""
    folder = untrained_export(config, "int8")
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout.strip()) == (0, str(folder)), result.stderr


def test_a_damaged_one_is_made_again(config):
    folder = untrained_export(config, "int8")
    whole = folder_content(folder)
    (folder / "embedding_scales.npy").write_bytes(b"")
    assert folder_content(untrained_export(config, "int8")) == whole


def test_what_is_not_given_comes_from_the_base(config, tiny_encoder):
    base = Export(untrained_export(config, "int8")).recipe
    longer = make_config({"recipe": {"max_tokens": 64}, "model": {"encoder": str(tiny_encoder)}}, UNTRAINED)
    recipe = Export(untrained_export(longer, "int8", base)).recipe
    assert (recipe.max_tokens, recipe.segmenters, recipe.lexicon) == (64, base.segmenters, base.lexicon)


@pytest.mark.parametrize("changed", ["words.jsonl", "terms.txt", "encoder/model.safetensors"])
def test_a_changed_file_changes_the_key(tiny_encoder, changed):
    shutil.copytree(tiny_encoder, "encoder")
    for name in ("words.jsonl", "terms.txt"):
        Path(name).write_text("before")
    config = make_config(settings("encoder", lexicon="words.jsonl", user_dict="terms.txt"), UNTRAINED)
    before = untrained._key(config, "int8", None)
    assert untrained._key(config, "int8", None) == before != untrained._key(config, "fp32", None)
    Path(changed).write_bytes(Path(changed).read_bytes()[::-1])
    assert untrained._key(config, "int8", None) != before


def test_only_old_exports_beyond_the_latest_few_are_removed(tmp_path):
    for number in range(6):
        (tmp_path / str(number)).mkdir()
    untrained._remove_unused(tmp_path)
    assert len(list(tmp_path.iterdir())) == 6
    for number in range(6):
        os.utime(tmp_path / str(number), (number, number))
    untrained._remove_unused(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == list("2345")


def test_each_embedding_is_quantised_by_its_own_scale():
    exact = (np.random.default_rng(0).normal(size=(3, 16)) * [[100], [0.01], [0]]).astype(np.float32)
    ids = np.array([[2, 0], [1, 1]])
    found = QuantisedEmbeddings.of(exact)[ids]
    assert found.dtype == np.float32
    assert (np.abs(found - exact[ids]) <= np.abs(exact[ids]).max(axis=-1, keepdims=True) / 250).all()
