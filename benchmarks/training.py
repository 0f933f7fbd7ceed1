"""Training against sentence-transformers' CrossEncoder, and against our own encoder alone."""

import contextlib
import io
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from benchmarks.measuring import Setup, in_turns, report, seconds_of
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.config import DEFAULT_ENCODER, Config, make_config
from letdgl.graph.pairs import PairTable
from letdgl.graph.schema import TOKEN
from letdgl.model.initial import fresh_model
from letdgl.runtime.devices import Runtime, has_native_bf16
from letdgl.training.step import Stepper
from letdgl.training.world import World

BATCH_SIZE = 32
_STEPS = 5
_CPU = torch.device("cpu")


def typical(padded_lengths: Sequence[int], count: int) -> list[int]:
    """A few batches that cost what the epoch does: the nearest to the mean of each band of length."""
    lengths = np.array(padded_lengths)
    bands = np.array_split(np.argsort(lengths), count)
    return [int(band[np.abs(lengths[band] - lengths[band].mean()).argmin()]) for band in bands]


def typical_batches(cache: Cache, batch_size: int, count: int) -> list[PairTable]:
    epoch = [
        each for each in Corpus.of([cache]).shuffled_batches(batch_size, [0, 0]) if len(each) == batch_size
    ]
    return [epoch[i] for i in typical([table.count(TOKEN).max() for table in epoch], count)]


def our_side(
    cache: Cache, config: Config, precision: str, batches: list[PairTable]
) -> Callable[[int], float]:
    model = Runtime.choose("cpu", precision).place(fresh_model(config.model, cache.recipe))
    stepper = Stepper(model, config.training, World(_CPU), total_steps=1000)

    def steps(tables: list[PairTable]) -> None:
        for step, table in enumerate(tables):
            stepper.backward(table, step)
            stepper.update(step)

    steps(batches[:1])
    return lambda _: sum(map(len, batches)) / seconds_of(lambda: steps(batches))


def peer_side(setup: Setup, cache: Cache, *, bf16: bool) -> Callable[[int], float]:
    """Its own trainer at its defaults, on batches typical of its own random ones."""
    from datasets import Dataset
    from sentence_transformers.cross_encoder import (
        CrossEncoder,
        CrossEncoderTrainer,
        CrossEncoderTrainingArguments,
    )
    from transformers import TrainerCallback

    lengths = np.concatenate([table.count(TOKEN) for table in Corpus.of([cache]).tables()])
    epoch = np.random.default_rng(0).permutation(len(lengths))[: len(lengths) // BATCH_SIZE * BATCH_SIZE]
    epoch = epoch.reshape(-1, BATCH_SIZE)
    batches = epoch[typical(lengths[epoch].max(axis=1).tolist(), _STEPS)].tolist()
    rows = Dataset.from_list([{"a": p.a, "b": p.b, "label": float(p.label or 0)} for p in cache.pairs()])
    model = CrossEncoder(DEFAULT_ENCODER, num_labels=1, device="cpu")
    step_ends: list[float] = []

    class Clock(TrainerCallback):
        def on_step_end(self, *_: Any, **__: Any) -> None:
            step_ends.append(time.perf_counter())

    def chosen_batches(*_: Any, **__: Any) -> Any:
        return [batches[0], *batches]  # the first step warms up

    def rate(_: int) -> float:
        arguments = CrossEncoderTrainingArguments(
            output_dir=str(setup.work / "peer"),
            per_device_train_batch_size=BATCH_SIZE,
            num_train_epochs=1,
            batch_sampler=chosen_batches,
            bf16=bf16,
            use_cpu=True,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        step_ends.clear()
        with contextlib.redirect_stdout(io.StringIO()):
            CrossEncoderTrainer(model=model, args=arguments, train_dataset=rows, callbacks=[Clock()]).train()
        return BATCH_SIZE * (len(step_ends) - 1) / (step_ends[-1] - step_ends[0])

    return rate


def measure(setup: Setup) -> None:
    cache = Cache(setup.cache(setup.lcqmc("train-20k")))
    batches = typical_batches(cache, BATCH_SIZE, _STEPS)
    sides = {
        "peer": peer_side(setup, cache, bf16=False),
        "LET-BERT": our_side(cache, Config(), "fp32", batches),
        "encoder alone": our_side(cache, make_config({"model": {"encoder_alone": True}}), "fp32", batches),
    }
    if has_native_bf16(_CPU):
        sides["peer, bf16"] = peer_side(setup, cache, bf16=True)
        sides["LET-BERT, bf16"] = our_side(cache, Config(), "bf16", batches)
    rates = in_turns(sides, setup.rounds, "pairs/s")
    report("training in fp32 / the peer", rates["LET-BERT"] / rates["peer"], at_least=2.2)
    report("a LET-BERT step / an encoder-alone step", rates["encoder alone"] / rates["LET-BERT"], at_most=1.1)
    if has_native_bf16(_CPU):
        report("training in bf16 / the peer", rates["LET-BERT, bf16"] / rates["peer"], at_least=4)
        report(
            "training in bf16 / the peer's bf16", rates["LET-BERT, bf16"] / rates["peer, bf16"], at_least=2
        )
    else:
        print("  no native bf16 on this CPU, so its targets are not measured")
