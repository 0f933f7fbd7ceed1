"""LET on two caches, under Hugging Face's Trainer, which needs `pip install accelerate`.

python examples/with_trainer.py graphs/train graphs/dev --encoder bilstm --rate 1e-3 --out runs/mine
"""

import argparse
import tempfile
from types import SimpleNamespace

from torch import nn
from transformers import Trainer, TrainingArguments

import letdgl


class WithLoss(nn.Module):
    """Trainer calls a model with its collator's keys, and takes the loss from the result."""

    def __init__(self, let):
        super().__init__()
        self.let = let

    def forward(self, batch, labels):
        logits = self.let(batch.graph)
        return {"loss": nn.functional.binary_cross_entropy_with_logits(logits, labels), "logits": logits}


def collate(items):
    """Trainer moves whatever it can to the GPU. Inside a namespace, the graph stays on the CPU."""
    graph, labels = letdgl.collate(items)
    return {"batch": SimpleNamespace(graph=graph), "labels": labels}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("--encoder", help="Default: the cache's.")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--rate", type=float, default=5e-5)
    parser.add_argument("--out", required=True, help="A run folder, for letdgl's commands.")
    given = parser.parse_args()

    train, dev = letdgl.GraphDataset(given.train), letdgl.GraphDataset(given.dev)
    model = letdgl.Let.for_dataset(train, encoder=given.encoder)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            num_train_epochs=given.epochs,
            learning_rate=given.rate,
            per_device_train_batch_size=32,
            remove_unused_columns=False,
            save_strategy="no",
        )
        trainer = Trainer(WithLoss(model), arguments, data_collator=collate, train_dataset=train)
        trainer.train()
        logits, labels, _ = trainer.predict(dev)
    print(f"Dev accuracy {((logits > 0) == labels).mean():.3f}")
    letdgl.save_model(model, given.out)


if __name__ == "__main__":
    main()
