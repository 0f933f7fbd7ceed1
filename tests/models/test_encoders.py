import json
from pathlib import Path

import numpy as np
import pytest
import torch

from letdgl.errors import LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.runtime.onnx.encoder import OnnxEncoder
from letdgl.runtime.run import Run
from letdgl.text.pretrained import load_pretrained_tokenizer
from tests.support.samples import write_encoder, write_sentence_encoder

TEXTS = ["苹果手机", "怎么申请退款", "怎么退款吗"]


def init(cli, recipe_flags, folder):
    return cli("init", *recipe_flags, "--encoder", folder, "--max-tokens", 64, "--out", "run")


def states_of(model):
    model = model.remembering()
    model.read_ahead(Assembler(model.recipe).graphs(TEXTS))
    return [model.known_texts[text] for text in TEXTS]


def assert_reads_as_the_library(model, folder):
    from sentence_transformers import SentenceTransformer

    library = SentenceTransformer(str(folder))
    for text, found in zip(TEXTS, states_of(model), strict=True):
        expected = library.encode(text, output_value=None)
        np.testing.assert_allclose(found.vector, expected["sentence_embedding"], atol=1e-5)
        np.testing.assert_allclose(
            found.tokens[:, 1], expected["token_embeddings"][-1 - len(text) : -1], atol=1e-5
        )


@pytest.mark.parametrize(
    "settings",
    [
        {"mode": "cls", "prompt": "怎么 4G: "},
        {"mode": ("mean", "max"), "prompt": "问：", "include_prompt": False},
        {"mode": "weightedmean", "dense": 8},
    ],
)
def test_vectors_are_those_of_sentence_transformers(cli, recipe_flags, tmp_path, settings):
    folder = write_sentence_encoder(tmp_path / "encoder", **settings)
    init(cli, recipe_flags, folder).ok()
    assert_reads_as_the_library(Run(Path("run")).load_model(), folder)


@pytest.mark.slow
def test_a_prompt_is_kept_in_onnx(cli, recipe_flags, tmp_path):
    folder = write_sentence_encoder(tmp_path / "encoder", prompt="问：", include_prompt=False)
    init(cli, recipe_flags, folder).ok()
    model = Run(Path("run")).load_model()
    model.encoder = OnnxEncoder(model, "fp32")
    assert_reads_as_the_library(model, folder)


def test_the_prompt_counts_towards_the_encoders_length(cli, recipe_flags, tmp_path):
    folder = write_sentence_encoder(tmp_path / "encoder", prompt="怎么申请")
    assert "at most 126 tokens" in cli("init", *recipe_flags, "--encoder", folder, "--out", "run").refusal()


def test_what_letdgl_would_pool_otherwise_is_refused(cli, recipe_flags, tmp_path):
    folder = write_sentence_encoder(tmp_path / "encoder", dense=24)
    settings = folder / "2_Dense" / "config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"use_residual": True}))
    assert "settings that letdgl does not follow" in init(cli, recipe_flags, folder).refusal()
    (folder / "1_Pooling" / "config.json").unlink()
    assert "Cannot load the encoder" in init(cli, recipe_flags, folder).refusal()


@pytest.mark.parametrize(
    ("config", "kind"),
    [
        ({"model_type": "gpt2"}, "a decoder"),
        ({"model_type": "qwen3"}, "a decoder"),
        ({"model_type": "bert", "is_decoder": True}, "a decoder"),
        ({"model_type": "t5", "is_encoder_decoder": True}, "an encoder-decoder"),
        ({"model_type": "model2vec"}, "a static model"),
        ({"model_type": "new", "auto_map": {"AutoModel": "code.Model"}}, "a model that brings code"),
    ],
)
def test_a_model_that_is_no_encoder_is_called_what_it_is(tmp_path, config, kind):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(LetdglError, match=f"is {kind}.*BERT-like"):
        load_pretrained_tokenizer(str(tmp_path))


def test_a_static_sentence_encoder_is_called_so(cli, recipe_flags, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    tokenizer = load_pretrained_tokenizer(str(write_encoder(tmp_path / "bert")))
    static = StaticEmbedding(tokenizer, torch.ones(len(tokenizer), 4))
    SentenceTransformer(modules=[static]).save("static", create_model_card=False)
    assert "static is a static model" in init(cli, recipe_flags, "static").refusal()
