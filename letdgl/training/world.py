"""The processes that train together: one, or those that torchrun started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

# Ranks wait for each other while one builds a large cache.
_PATIENCE = timedelta(hours=6)


@dataclass(frozen=True)
class World:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def share(self, n_rows: int) -> np.ndarray:
        """This rank's rows. Across ranks each row occurs once."""
        return np.arange(self.rank, n_rows, self.size)

    def sum(self, values: np.ndarray) -> np.ndarray:
        if self.size == 1:
            return values
        total = torch.tensor(values, device=self.device)
        dist.all_reduce(total)
        return total.cpu().numpy()

    def wait_for_all(self) -> None:
        self.sum(np.zeros(1))

    def synchronised(self, model: nn.Module) -> nn.Module:
        # A batch without senses leaves their parameters unused.
        return model if self.size == 1 else DistributedDataParallel(model, find_unused_parameters=True)


@contextmanager
def join_world(device: torch.device) -> Iterator[World]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield World(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield World(device, dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
