import pytest
import torch

from benchmarks import gpu
from letdgl.cache.folder import Cache
from letdgl.models.layers.kernels import TorchRelation
from letdgl.models.registry import make_config
from letdgl.runtime.devices import Runtime
from tests.support.pretended_gpu import pretended_gpu


def agreements(cache, encoder, settings):
    config = make_config(settings, {"model": {"encoder": str(encoder)}})
    with pretended_gpu():
        return list(gpu.agreements(Cache(cache), config, Runtime.choose("auto", "fp32")))


@pytest.mark.parametrize("model", gpu.MODELS)
def test_both_precisions_agree_with_the_cpu(tiny_cache, tiny_encoder, model):
    assert agreements(tiny_cache, tiny_encoder, gpu.MODELS[model]) == [True, True]


def test_a_wrong_kernel_is_found(tiny_cache, tiny_encoder, monkeypatch):
    monkeypatch.setattr(TorchRelation, "softmax", lambda self, scores: scores.sigmoid())
    assert not agreements(tiny_cache, tiny_encoder, gpu.MODELS["let"])[0]


def test_it_fails_where_there_is_no_gpu(monkeypatch):
    monkeypatch.setattr(Runtime, "choose", lambda *_: Runtime(torch.device("cpu"), "fp32", "dgl"))
    with pytest.raises(SystemExit, match="Nothing was tested"):
        gpu.main()
