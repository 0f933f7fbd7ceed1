"""One step of training: the gradients of a batch, and the update."""

from dataclasses import replace

import numpy as np
import torch

from letdgl.config import TrainingConfig
from letdgl.graph.pairs import PairTable
from letdgl.models.base import PairModel
from letdgl.runtime.memory import release_free_memory
from letdgl.training.world import World

_MXNET_RMSPROP_DECAY = 0.9
_STEPS_BETWEEN_TRIMS = 100  # the step after a trim takes twice as long, as it fetches its pages again


class Stepper:
    def __init__(self, model: PairModel, config: TrainingConfig, world: World, *, total_steps: int) -> None:
        self._model = model
        self._synchronised = world.synchronised(model)
        self._config = config
        self._world = world
        self._total_steps = total_steps
        self._rates = config.learning_rate, config.encoder_learning_rate
        self._parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]

        pretrained = set(model.encoder.parameters()) if model.encoder.is_pretrained else set()
        groups = [
            {
                "params": [p for p in self._parameters if (p in pretrained, p.dim() > 1) == (slow, decays)],
                "weight_decay": config.weight_decay if decays else 0.0,
                "is_pretrained": slow,
            }
            for slow in (False, True)
            for decays in (False, True)
        ]
        self.optimizer: torch.optim.Optimizer
        if config.optimizer == "adamw":
            self.optimizer = torch.optim.AdamW(groups, fused=True)
        else:
            self.optimizer = torch.optim.RMSprop(groups, alpha=_MXNET_RMSPROP_DECAY)

    def backward(self, table: PairTable, step: int) -> float:
        """Leave the clipped gradients of the whole batch on every rank. Returns its loss, or NaN."""
        # Dropout depends on nothing but the step, so a resumed run needs no saved generator.
        seed = np.random.SeedSequence([self._config.seed, step, self._world.rank]).generate_state(1)[0]
        torch.manual_seed(int(seed))
        if self._config.either_order and self._model.config.task.tells_matches:
            orders = np.random.default_rng([self._config.seed, step])
            table = replace(table, members=orders.permuted(table.members, axis=1))
        rows = self._world.share(len(table))
        # A rank that a short batch leaves empty-handed must still join in, with no weight.
        own = table if self._world.size == 1 else table.take(rows if len(rows) else [0])
        self._model.train()
        self.optimizer.zero_grad()
        logits = self._synchronised(self._model.batch(own))
        losses = self._model.config.task.losses(
            logits, logits.new_tensor(own.targets), self._config.positive_weight
        )
        loss = losses[: len(rows)].sum() / len(table)
        (loss * self._world.size).backward()  # DistributedDataParallel averages over ranks
        norm = torch.nn.utils.clip_grad_norm_(self._parameters, self._config.max_gradient_norm)
        return float(self._world.sum(np.array([loss.item() if norm.isfinite() else np.nan]))[0])

    def update(self, step: int) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = self._rates[group["is_pretrained"]] * self.schedule(step)
        self.optimizer.step()
        if (step + 1) % _STEPS_BETWEEN_TRIMS == 0:
            release_free_memory()

    def schedule(self, step: int) -> float:
        """Linear warm-up to 1, then linear decay."""
        total = self._total_steps
        warmup = round(self._config.warmup_fraction * total)
        return (step + 1) / warmup if step < warmup else max(total - step, 0) / max(total - warmup, 1)
