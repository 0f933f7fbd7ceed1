"""Multi-dimensional graph attention and attentive pooling, from which every stage is made."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from letdgl.graph.backend import DGLGraph
from letdgl.models.layers.kernels import Relation, as_relation

_FEATURE_SCORE_BOUND = 15.0


def feed_forward(in_width: int, width: int, out_width: int, *, dropout: float = 0.0) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(in_width, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, out_width)
    )


def _feature_scorer(in_width: int, width: int) -> nn.Sequential:
    # A last bias would cancel in the softmax.
    return nn.Sequential(nn.Linear(in_width, width), nn.ReLU(), nn.Linear(width, width, bias=False))


class MultiDimGAT(nn.Module):
    """In the paper's MD-GAT, each receiver x attends to its senders y_j with a weight for each feature::

        a_j = (Wq x) · (Wk y_j) / sqrt(head width)      one number a head
        f_j = 15 tanh(W2 relu(W1 y_j + b1) / 15)        one number a feature
        out = Σ_j softmax_j(a_j + f_j) ⊙ Wv y_j         zeros when there is no sender

    The softmax factorises, so no tensor of edges × width is made. Let E_j = exp(f_j), and s_j =
    softmax_j(a_j) = exp(a_j) / Z, where Z = Σ_k exp(a_k) is one number for a receiver and a head. Then::

        softmax_j(a_j + f_j) = exp(a_j) E_j / Σ_k exp(a_k) E_k = s_j E_j / Σ_k s_k E_k

    since Z cancels, and so out = Σ_j s_j (E_j ⊙ Wv y_j) / Σ_j s_j E_j. Both sums weigh a vector of the
    sender alone by a number of the edge, which is one `update_all`. The bound on f keeps E finite in fp32.

    Args:
        in_width: The width of the senders' and the receivers' features.
        out_width: The width of the result, which must be a multiple of `n_heads`.
        n_heads: The number of attention heads.
    """

    def __init__(self, *, in_width: int, out_width: int, n_heads: int = 1) -> None:
        super().__init__()
        if out_width % n_heads:
            raise ValueError(f"out_width {out_width} must be a multiple of n_heads {n_heads}.")
        self.n_heads = n_heads
        self.head_width = out_width // n_heads
        self.query = nn.Linear(in_width, out_width, bias=False)
        self.key = nn.Linear(in_width, out_width, bias=False)
        self.value = nn.Linear(in_width, out_width, bias=False)
        self.feature_scorer = _feature_scorer(in_width, out_width)

    def forward(self, graph: DGLGraph | Relation, senders: Tensor, receivers: Tensor) -> Tensor:
        """Gives each receiver a weighted mean of its senders' values, of shape (receivers, out_width).

        Args:
            graph: A graph of one edge type, from senders to receivers. It may stay on the CPU.
            senders: Their features, of shape (senders, in_width).
            receivers: Their features, of shape (receivers, in_width).
        """
        return self.over([as_relation(graph, senders.device)], senders, receivers)[0]

    def over(self, relations: Sequence[Relation], senders: Tensor, receivers: Tensor) -> list[Tensor]:
        """Runs `forward` for several relations between the same nodes, projecting the nodes once."""
        keys, queries, exponentials = self._project(senders, receivers)
        values = self._by_head(self.value(senders))
        # (senders, heads, 2 × head width): numerator and denominator travel together
        messages = torch.cat([exponentials * values, exponentials], dim=-1)
        return [self._aggregate(relation, keys, queries, messages) for relation in relations]

    def weights(self, graph: DGLGraph | Relation, senders: Tensor, receivers: Tensor) -> Tensor:
        """Takes the arguments of `forward`, and gives each edge's attention, of shape (edges, out_width)."""
        relation = as_relation(graph, senders.device)
        if relation.is_empty:
            return senders.new_zeros(0, self.n_heads * self.head_width)
        keys, queries, exponentials = self._project(senders, receivers)
        return relation.softmax(
            relation.dot(keys, queries) + relation.from_senders(exponentials.log())
        ).flatten(1)

    def _project(self, senders: Tensor, receivers: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._by_head(self.feature_scorer(senders))
        exponentials = (_FEATURE_SCORE_BOUND * torch.tanh(scores / _FEATURE_SCORE_BOUND)).exp()
        queries = self._by_head(self.query(receivers)) * self.head_width**-0.5
        return self._by_head(self.key(senders)), queries, exponentials

    def _by_head(self, projected: Tensor) -> Tensor:
        # (nodes, heads, head width), in fp32 also under autocast
        return projected.float().view(-1, self.n_heads, self.head_width)

    def _aggregate(self, relation: Relation, keys: Tensor, queries: Tensor, messages: Tensor) -> Tensor:
        if relation.is_empty:
            return torch.zeros_like(queries).flatten(1)
        numerator, denominator = relation.attend(keys, queries, messages).chunk(2, dim=-1)
        # 0 / 1 for a receiver without senders. An ε would distort all the others.
        return (numerator / (denominator + (relation.in_degrees == 0).view(-1, 1, 1))).flatten(1)


class AttentivePool(nn.Module):
    """The paper's attentive pooling is Σ_j softmax_j(FFN(y_j)) ⊙ y_j, with a softmax for each feature.

    Args:
        width: The width of the senders' features, and of the result.
    """

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.feature_scorer = _feature_scorer(width, width)

    def forward(self, graph: DGLGraph | Relation, senders: Tensor) -> Tensor:
        """Pools each receiver's senders into the shape (receivers, width). A receiver with none gets zeros.

        Args:
            graph: A graph of one edge type, from senders to receivers. It may stay on the CPU.
            senders: Their features, of shape (senders, width).
        """
        relation = as_relation(graph, senders.device)
        if relation.is_empty:
            return senders.new_zeros(relation.n_receivers, senders.shape[1])
        return relation.weighted_sum(senders.float(), self.weights(relation, senders))

    def weights(self, graph: DGLGraph | Relation, senders: Tensor) -> Tensor:
        """Takes the arguments of `forward`, and gives each edge's attention, of shape (edges, width)."""
        relation = as_relation(graph, senders.device)
        return relation.softmax(relation.from_senders(self.feature_scorer(senders).float()))
