"""Training against sentence-transformers' CrossEncoder."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import BatchSampler

from benchmarks.measuring import PAIRS_AN_EPOCH, Setup, in_turns, report, seconds_of
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.config import DEFAULT_ENCODER, Config
from letdgl.graph.pairs import PairTable
from letdgl.graph.schema import TOKEN
from letdgl.models.registry import make_config
from letdgl.runtime.devices import Runtime, has_native_bf16
from letdgl.runtime.memory import reusing_free_memory
from letdgl.runtime.run import fresh_model
from letdgl.training.step import Stepper
from letdgl.training.world import World

BATCH_SIZE = 32
_PAIRS_OF_THE_SLOW_PEER = 320
_FROZEN, _MORE_FROZEN = 5, 6  # the default, and what `quick` has
_GROUPING = "the peer, grouping by length, in the precision that we train in"
_CPU = torch.device("cpu")


def typical_batches(cache: Cache, batch_size: int, count: int) -> list[PairTable]:
    """A few batches that cost what the epoch does: the nearest to the mean of each band of length."""
    epoch = [
        each for each in Corpus.of([cache]).shuffled_batches(batch_size, [0, 0]) if len(each) == batch_size
    ]
    lengths = np.array([table.count(TOKEN).max() for table in epoch])
    bands = np.array_split(np.argsort(lengths), count)
    return [epoch[band[np.abs(lengths[band] - lengths[band].mean()).argmin()]] for band in bands]


def our_side(
    cache: Cache, config: Config, runtime: Runtime, batches: list[PairTable]
) -> Callable[[int], float]:
    model = runtime.place(fresh_model(config, cache.recipe))
    model.start_training(config.training)
    runtime.quicken_frozen_layers(model)
    stepper = Stepper(model, config.training, World(runtime.device), total_steps=1000)

    def steps(tables: list[PairTable]) -> None:
        with reusing_free_memory():
            for step, table in enumerate(tables):
                stepper.backward(table, step)
                stepper.update(step)

    steps(batches[:1])
    return lambda _: sum(map(len, batches)) / seconds_of(lambda: steps(batches))


def peer_side(
    work: Path, cache: Cache, *, bf16: bool, grouped: bool, frozen: int = 0, device: str = "cpu"
) -> Callable[[int], float]:
    """An epoch of its own trainer, which can group by length only through a sampler that it is given."""
    from datasets import Dataset
    from sentence_transformers.cross_encoder import (
        CrossEncoder,
        CrossEncoderTrainer,
        CrossEncoderTrainingArguments,
    )
    from transformers.trainer_pt_utils import LengthGroupedSampler

    lengths = np.concatenate([table.count(TOKEN) for table in Corpus.of([cache]).tables()]).tolist()
    rows = Dataset.from_list([{"a": p.a, "b": p.b, "label": float(p.label or 0)} for p in cache.pairs()])

    def by_length(*_: Any, **__: Any) -> Any:
        return BatchSampler(LengthGroupedSampler(BATCH_SIZE, lengths=lengths), BATCH_SIZE, drop_last=False)

    def rate(_: int) -> float:
        arguments = CrossEncoderTrainingArguments(
            output_dir=str(work / "peer"),
            per_device_train_batch_size=BATCH_SIZE,
            num_train_epochs=1,
            batch_sampler=by_length if grouped else "batch_sampler",
            bf16=bf16,
            use_cpu=device == "cpu",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        # The grouping peer gets the attention that we use in bf16 on a CPU, where the default one is slow.
        tuning = {"attn_implementation": "eager"} if grouped and bf16 and device == "cpu" else {}
        model = CrossEncoder(DEFAULT_ENCODER, num_labels=1, device=device, model_kwargs=tuning)
        if frozen:
            for part in (model.model.base_model.embeddings, *model.model.base_model.encoder.layer[:frozen]):
                part.requires_grad_(False)
        with contextlib.redirect_stdout(io.StringIO()):
            trainer = CrossEncoderTrainer(model=model, args=arguments, train_dataset=rows)
            return len(rows) / seconds_of(trainer.train)

    return rate


def measure(setup: Setup) -> None:
    bf16, runtime = has_native_bf16(_CPU), Runtime.choose("cpu")
    more = make_config({"training": {"frozen_layers": _MORE_FROZEN}})
    for length, count in PAIRS_AN_EPOCH.items():
        print(f" {count:,} {length} pairs")
        cache = Cache(setup.cache(setup.unseen(length, count)))
        epoch = list(Corpus.of([cache]).shuffled_batches(BATCH_SIZE, [0, 0]))
        grouping = partial(peer_side, setup.work, cache, bf16=bf16, grouped=True)
        sides = {_GROUPING: grouping(), "LET-BERT": our_side(cache, make_config(), runtime, epoch)}
        if length == "short":
            few = Cache(setup.cache(setup.unseen(length, _PAIRS_OF_THE_SLOW_PEER)))
            sides |= {
                "the peer at its defaults": peer_side(setup.work, few, bf16=False, grouped=False),
                f"the grouping peer with {_FROZEN} frozen layers": grouping(frozen=_FROZEN),
                f"LET-BERT with {_MORE_FROZEN} frozen layers": our_side(cache, more, runtime, epoch),
            }
        rates = in_turns(sides, setup.rounds, "pairs/s")
        report("training / the grouping peer's", rates["LET-BERT"] / rates[_GROUPING], at_least=1.7)
