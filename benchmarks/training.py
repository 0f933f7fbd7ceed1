"""Training against sentence-transformers' CrossEncoder, and against our own encoder alone."""

import contextlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import BatchSampler

from benchmarks.measuring import Setup, in_turns, report, seconds_of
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
_PAIRS = 2000
_STEPS = 5
_LAYERS, _WIDTH, _SPECIAL_TOKENS = 12, 768, 3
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
    work: Path, cache: Cache, *, bf16: bool, grouped: bool, device: str = "cpu"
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
        with contextlib.redirect_stdout(io.StringIO()):
            trainer = CrossEncoderTrainer(model=model, args=arguments, train_dataset=rows)
            return len(rows) / seconds_of(trainer.train)

    return rate


def _limit(epoch: list[PairTable], dtype: torch.dtype) -> float:
    """Pairs a second, if BERT's dense layers were all the work, without padding and at their best rate."""
    tokens = np.concatenate([table.count(TOKEN) for table in epoch]).mean() + _SPECIAL_TOKENS
    states = torch.randn(round(tokens * BATCH_SIZE), _WIDTH, dtype=dtype)
    weights = torch.randn(_WIDTH, _WIDTH, dtype=dtype)
    product = min(seconds_of(lambda: states @ weights) for _ in range(500))
    # A layer has 12 times these weights, and each takes part in one product forwards and two backwards.
    return BATCH_SIZE / (product * 12 * 3 * _LAYERS)


def measure(setup: Setup) -> None:
    pairs = setup.work / f"train-{_PAIRS}.tsv"
    pairs.write_bytes(b"".join(setup.lcqmc("train-20k").read_bytes().splitlines(keepends=True)[: _PAIRS + 1]))
    cache = Cache(setup.cache(pairs))
    epoch = list(Corpus.of([cache]).shuffled_batches(BATCH_SIZE, [0, 0]))

    def compare(precision: str, *, at_least: float) -> tuple[float, float]:
        """Our rate, and the peer's at its defaults."""
        bf16 = precision == "bf16"
        sides = {
            f"the peer, {precision}": peer_side(setup.work, cache, bf16=bf16, grouped=False),
            f"the peer, grouping by length, {precision}": peer_side(
                setup.work, cache, bf16=bf16, grouped=True
            ),
            f"LET-BERT, {precision}": our_side(cache, make_config(), Runtime.choose("cpu", precision), epoch),
        }
        plain, grouped, ours = in_turns(sides, setup.rounds, "pairs/s").values()
        report(f"training in {precision} / the peer's", ours / plain, at_least=at_least)
        report("  and / the peer's when it groups by length", ours / grouped, at_least=1.15)
        limit = _limit(epoch, torch.bfloat16 if bf16 else torch.float32)
        print(f"  the encoder's products alone allow {limit:.2f} pairs/s, and we reach {ours / limit:.0%}")
        return ours, plain

    _, peer_in_fp32 = compare("fp32", at_least=2.2)
    if has_native_bf16(_CPU):
        ours_in_bf16, _ = compare("bf16", at_least=2)
        report("training in bf16 / the peer's fp32", ours_in_bf16 / peer_in_fp32, at_least=4)
    else:
        print("  no native bf16 on this CPU, so its targets are not measured")

    batches, exact = typical_batches(cache, BATCH_SIZE, _STEPS), Runtime.choose("cpu", "fp32")
    sides = {
        "LET-BERT": our_side(cache, make_config(), exact, batches),
        "encoder alone": our_side(cache, make_config({"model": {"encoder_alone": True}}), exact, batches),
    }
    whole, alone = in_turns(sides, setup.rounds, "pairs/s").values()
    report("a LET-BERT step / an encoder-alone step", alone / whole, at_most=1.1)
