"""The attention of the model's stages, as they are called in its own `forward`."""

import threading
from typing import Any

from torch import Tensor

from letdgl.errors import NoExplanation
from letdgl.graph.backend import DGLGraph
from letdgl.graph.batching import EdgeList
from letdgl.models.layers.kernels import Relations
from letdgl.models.let.explanation import ATTENDED, Attention, dense
from letdgl.models.let.sagt import Lattices


def gives_attention(model: Any) -> bool:
    """A stage of one's own need not."""
    return hasattr(getattr(model, "sagt", None), "sense_weights") and hasattr(model.matching, "weights")


def edge_weights(
    model: Any, lattices: Lattices, relations: Relations, tokens: Tensor, words: Tensor
) -> list[Tensor]:
    """Gives a weight for each edge of the `ATTENDED` relations, from what `sagt` gave and `matching` took."""
    weights = model.sagt.sense_weights(relations, lattices), *model.matching.weights(relations, tokens, words)
    return [each.mean(dim=1) for each in weights]


def attention_in(model: Any, graph: DGLGraph) -> Attention:
    if not gives_attention(model):
        raise NoExplanation(
            "To explain a score, `sagt` needs `sense_weights`, and `matching` needs `weights`."
        )
    calls, thread = {}, threading.get_ident()

    def note(stage: Any, inputs: Any, output: Any) -> None:
        if threading.get_ident() == thread:  # others may be scoring with this model
            calls[stage] = inputs, output

    with model.sagt.register_forward_hook(note), model.matching.register_forward_hook(note):
        model(graph)
    if len(calls) < 2:
        raise NoExplanation(
            "This model's `forward` calls no `sagt` or no `matching`, which an explanation shows."
        )
    (relations, tokens, words), lattices = calls[model.matching][0], calls[model.sagt][1]
    weights = edge_weights(model, lattices, relations, tokens, words)
    matrices = []
    for kind, own, senders in zip(ATTENDED, weights, (lattices.senses, words, tokens), strict=True):
        relation = relations[kind]
        starts, ends = (each.cpu().numpy() for each in (relation.senders, relation.receivers))
        matrices.append(dense(EdgeList(starts, ends, len(senders), relation.n_receivers), own.cpu().numpy()))
    return Attention(*matrices)
