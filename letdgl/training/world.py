"""The processes that train together: one, or those that torchrun started."""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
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
    wrappers: list[DistributedDataParallel] = field(default_factory=list)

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

    def synchronised(self, model: nn.Module) -> Callable[..., torch.Tensor]:
        """The result is only lent, and dies when the world is left, though a traceback may hold its user."""
        if self.size == 1:
            return model
        # A batch without senses leaves their parameters unused.
        self.wrappers.append(DistributedDataParallel(model, find_unused_parameters=True))
        return weakref.proxy(self.wrappers[-1])


@contextmanager
def join_world(device: torch.device) -> Iterator[World]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield World(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    world = World(device, dist.get_rank(), dist.get_world_size())
    try:
        yield world
    finally:
        # A wrapper that outlived the group would join its threads while holding the GIL, which they may need.
        world.wrappers.clear()
        dist.destroy_process_group()
