"""LET on two caches, in a plain PyTorch loop. It needs only letdgl's public names.

python examples/plain_loop.py graphs/train graphs/dev --encoder bilstm --out runs/mine
"""

import argparse

import torch
from torch.utils.data import DataLoader

import letdgl


@torch.no_grad()
def accuracy(model, dataset):
    model.eval()
    batches = DataLoader(dataset, batch_size=64, collate_fn=letdgl.collate)
    return sum(((model(graph).cpu() > 0) == labels).sum().item() for graph, labels in batches) / len(dataset)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("--encoder", help="Default: the cache's.")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--out", help="A run folder, for letdgl's commands.")
    given = parser.parse_args()

    torch.manual_seed(0)
    train, dev = letdgl.GraphDataset(given.train), letdgl.GraphDataset(given.dev)
    batches = DataLoader(train, batch_size=32, shuffle=True, collate_fn=letdgl.collate)
    model = letdgl.Let.for_dataset(train, encoder=given.encoder).to(given.device)
    # A pretrained encoder needs far smaller steps than the layers above it.
    slow = set(model.encoder.parameters()) if given.encoder != "bilstm" else set()
    groups = [[each for each in model.parameters() if (each in slow) == is_slow] for is_slow in (False, True)]
    optimizer = torch.optim.AdamW([{"params": groups[0], "lr": 1e-3}, {"params": groups[1], "lr": 3e-5}])
    for epoch in range(1, given.epochs + 1):
        model.train()
        total = 0.0
        for graph, labels in batches:  # the graph stays on the CPU
            logits = model(graph)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels.to(logits.device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() * len(labels)
        print(f"Epoch {epoch}: loss {total / len(train):.3f}, dev accuracy {accuracy(model, dev):.3f}")
    if given.out:
        letdgl.save_model(model, given.out)


if __name__ == "__main__":
    main()
