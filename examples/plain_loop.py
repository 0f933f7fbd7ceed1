"""A model of your own on two caches, in a plain PyTorch loop. It needs only letdgl's public names.

python examples/plain_loop.py graphs/train graphs/dev
"""

import argparse

import letdgl  # before dgl

# isort: split
import dgl
import torch
from dgl.nn import GraphConv, HeteroGraphConv
from torch import nn
from torch.utils.data import DataLoader


class Model(nn.Module):
    """Sememes inform senses, and then senses and tokens inform words."""

    def __init__(self, dataset, width=32):
        super().__init__()
        self.tokens = nn.Embedding(dataset.vocabulary_size, width)
        self.sememes = nn.Embedding(len(dataset.sememes), width)
        self.layers = nn.ModuleList(
            HeteroGraphConv({name: GraphConv(width, width) for name in names})
            for names in (["defines"], ["part_of", "sense_of"])
        )
        self.classify = nn.Linear(2 * width, 1)

    def forward(self, graph):
        width = self.tokens.embedding_dim
        states = {kind: torch.zeros(graph.num_nodes(kind), width) for kind in graph.ntypes}
        states["token"] = self.tokens(graph.nodes["token"].data["id"])
        states["sememe"] = self.sememes(graph.nodes["sememe"].data["id"])
        for layer in self.layers:
            relations = graph.edge_type_subgraph(list(layer.mods))
            states |= {kind: state.relu() for kind, state in layer(relations, states).items()}
        side, counts = graph.nodes["word"].data["side"].unsqueeze(1), graph.batch_num_nodes("word")
        a, b = (dgl.ops.segment_reduce(counts, states["word"] * (side == text), "mean") for text in (0, 1))
        return self.classify(torch.cat([a * b, (a - b).abs()], dim=1)).squeeze(1)


@torch.no_grad()
def accuracy(model, dataset):
    batches = DataLoader(dataset, batch_size=256, collate_fn=letdgl.collate)
    return sum(((model(graph) > 0) == labels).sum().item() for graph, labels in batches) / len(dataset)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("--epochs", type=int, default=5)
    given = parser.parse_args()

    torch.manual_seed(0)
    train, dev = letdgl.GraphDataset(given.train), letdgl.GraphDataset(given.dev)
    batches = DataLoader(train, batch_size=32, shuffle=True, collate_fn=letdgl.collate)
    model = Model(train)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for epoch in range(1, given.epochs + 1):
        total = 0.0
        for graph, labels in batches:
            loss = nn.functional.binary_cross_entropy_with_logits(model(graph), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() * len(labels)
        print(f"Epoch {epoch}: loss {total / len(train):.3f}, dev accuracy {accuracy(model, dev):.3f}")


if __name__ == "__main__":
    main()
