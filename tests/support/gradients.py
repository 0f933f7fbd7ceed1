"""Run by torchrun: saves each rank's gradients for a few batches, and when its wrapper is freed."""

import sys
import weakref
from pathlib import Path

import torch

from letdgl.cache.folder import Cache
from letdgl.models.registry import make_config
from letdgl.runtime.run import fresh_model
from letdgl.training.step import Stepper
from letdgl.training.world import join_world


def gradients(cache, world):
    torch.manual_seed(0)
    config = make_config({"model": {"encoder": "bilstm", "dropout": 0, "width": 16, "bilstm_width": 16}})
    model = fresh_model(config, cache.recipe)
    stepper = Stepper(model, config.training, world, total_steps=3)
    found = []
    # An even batch, an odd one, and one that leaves a rank without a pair.
    for step, size in enumerate((8, 5, 1)):
        loss = stepper.backward(cache.table(0).take(range(size)), step)
        found.append(
            {"loss": torch.tensor(loss)} | {name: p.grad.clone() for name, p in model.named_parameters()}
        )
    return found


def note_whether_joined(rank):
    Path(f"joined{rank}.txt").write_text(str(torch.distributed.is_initialized()))


if __name__ == "__main__":
    with join_world(torch.device("cpu")) as joined:
        torch.save(gradients(Cache(Path(sys.argv[1])), joined), f"rank{joined.rank}.pt")
        still_held = joined.synchronised(torch.nn.Linear(1, 1))
        weakref.finalize(still_held.forward.__self__, note_whether_joined, joined.rank)
