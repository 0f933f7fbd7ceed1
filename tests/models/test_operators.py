import pytest
import torch

from letdgl import AttentivePool, MultiDimGAT
from letdgl.graph.backend import dgl
from letdgl.models.layers.dropout import QuickDropout
from letdgl.models.layers.kernels import TorchRelation
from tests.support import reference

SENDERS_OF = [[0, 1, 2, 4], [], [3], [1, 4]]


@pytest.fixture(params=["dgl", "torch"])
def graph(request):
    edges = [(sender, receiver) for receiver, senders in enumerate(SENDERS_OF) for sender in senders]
    senders, receivers = torch.tensor(edges).T
    if request.param == "torch":
        return TorchRelation(senders, receivers, len(SENDERS_OF))
    return dgl.heterograph({("y", "to", "x"): (senders, receivers)}, {"y": 5, "x": len(SENDERS_OF)})


@pytest.mark.parametrize("n_heads", [1, 3])
@pytest.mark.parametrize("feature_scale", [1, 300])
def test_attention_follows_its_equations(graph, n_heads, feature_scale):
    torch.manual_seed(0)
    layer = MultiDimGAT(in_width=10, out_width=6, n_heads=n_heads)
    layer.feature_scorer[-1].weight.data *= feature_scale
    ys, xs = 2 * torch.randn(5, 10), 2 * torch.randn(4, 10)
    expected = [reference.md_gat(layer, x, list(ys[j])) for x, j in zip(xs, SENDERS_OF, strict=True)]
    torch.testing.assert_close(layer(graph, ys, xs), torch.stack(expected), atol=1e-5, rtol=0)
    weights = [
        reference.md_gat_weights(layer, x, list(ys[j])) for x, j in zip(xs, SENDERS_OF, strict=True) if j
    ]
    torch.testing.assert_close(layer.weights(graph, ys, xs), torch.cat(weights), atol=1e-5, rtol=0)


def test_pooling_follows_its_equation(graph):
    torch.manual_seed(0)
    layer, ys = AttentivePool(width=10), 3 * torch.randn(5, 10)
    expected = [reference.pool(layer, list(ys[j])) if j else torch.zeros(10) for j in SENDERS_OF]
    torch.testing.assert_close(layer(graph, ys), torch.stack(expected), atol=1e-5, rtol=0)


def test_huge_scores_and_missing_senders_give_finite_gradients(graph):
    torch.manual_seed(0)
    ys = (1000 * torch.randn(5, 8)).requires_grad_()
    out = MultiDimGAT(in_width=8, out_width=8)(graph, ys, 1000 * torch.randn(4, 8)) + AttentivePool(width=8)(
        graph, ys
    )
    out.sum().backward()
    assert out.isfinite().all() and ys.grad.isfinite().all()
    assert (out[1] == 0).all()


def test_a_graph_of_several_edge_types_is_refused():
    graph = dgl.heterograph({("a", "x", "a"): ([0], [0]), ("a", "y", "a"): ([0], [0])})
    with pytest.raises(ValueError, match="Choose one"):
        AttentivePool(width=2)(graph, torch.ones(1, 2))


def test_quick_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    out = QuickDropout(0.1)(torch.ones(100_001, 4))
    assert (out == 0).float().mean(dim=0).tolist() == pytest.approx([0.1] * 4, abs=0.004)
    assert out.mean().item() == pytest.approx(1, abs=0.003)
    assert (QuickDropout(0.1).eval()(torch.ones(9)) == 1).all()
