import pickle

import pytest
import torch

import letdgl
from letdgl import GraphDataset, Let, LetdglError, Matcher, collate, stages
from letdgl.graph.backend import dgl
from tests.support.pretended_gpu import pretended_gpu
from tests.support.samples import DEMO, write_encoder


def matchers_logits(run, dataset):
    pairs = [dataset.texts(at) for at in range(len(dataset))]
    return Matcher.load(run, precision="fp32").predict(pairs, activation_fn=torch.nn.Identity())


@torch.no_grad()
def test_a_batched_graph_gives_the_logits_that_matcher_gives(tiny_run, tiny_cache):
    dataset = GraphDataset(tiny_cache)
    graph, _ = collate(dataset[:])
    model = letdgl.load_model(tiny_run)
    assert isinstance(model, Let) and isinstance(model.sagt, stages.SaGT)
    assert model(graph).numpy() == pytest.approx(matchers_logits(tiny_run, dataset), abs=1e-5)

    own = Let.for_dataset(dataset, width=16, default_sense=True).eval()
    letdgl.save_model(own, "run")
    expected = matchers_logits("run", dataset)
    assert own(dataset[7][0]).item() == pytest.approx(expected[7], abs=1e-5)
    with pretended_gpu():
        assert own.to("cuda")(graph).cpu().numpy() == pytest.approx(expected, abs=1e-5)


@torch.no_grad()
def test_a_transform_changes_what_the_model_reads(tiny_run, tiny_cache):
    plain, model = GraphDataset(tiny_cache), letdgl.load_model(tiny_run)
    dropping = pickle.loads(pickle.dumps(GraphDataset(tiny_cache, transform=dgl.DropEdge(0.5))))
    torch.manual_seed(0)
    (whole, _), (thinned, _) = collate(plain[:20]), collate(dropping[:20])
    assert thinned.num_edges() < 0.7 * whole.num_edges()
    assert model(thinned).isfinite().all() and not torch.allclose(model(thinned), model(whole))


def test_a_model_is_saved_only_if_it_could_be_loaded(tiny_cache, tiny_run):
    model = Let.for_dataset(GraphDataset(tiny_cache))
    with pytest.raises(LetdglError, match="holds a run"):
        letdgl.save_model(model, tiny_run)
    model.annotations = torch.nn.Identity()
    with pytest.raises(LetdglError, match=r"@letdgl\.model"):
        letdgl.save_model(model, "run")


def test_an_encoder_of_other_tokens_is_refused(tiny_cache, tmp_path):
    other = write_encoder(tmp_path / "other", source=DEMO / "test.tsv")
    with pytest.raises(LetdglError, match="other tokens"):
        Let.for_dataset(GraphDataset(tiny_cache), encoder=str(other))
