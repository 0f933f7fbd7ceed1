"""LET with the BiLSTM, where the graph and its batching are most of the cost."""

from itertools import islice
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from benchmarks.measuring import Setup, in_turns, report, seconds_of
from benchmarks.training import our_side, typical_batches
from letdgl import GraphDataset, Let, collate
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.config import read_settings
from letdgl.dataset import Item
from letdgl.graph.heterographs import arrays_of, pair_graph
from letdgl.graph.pairing import side_by_side
from letdgl.models.let.batching import layers_batch
from letdgl.models.let.config import LetConfig
from letdgl.models.registry import make_config
from letdgl.runtime.devices import Runtime

CONFIG = Path(__file__).parents[1] / "configs" / "bilstm.toml"
_PAIRS_A_ROUND = 2048


def measure(setup: Setup) -> None:
    cache, config = Cache(setup.cache(setup.lcqmc("train-20k"))), make_config(read_settings(CONFIG))
    batch_size = config.training.batch_size

    def batch_an_epoch() -> None:
        """From the shards on disk to a batched heterograph and the edges that are derived from it."""
        for table in Corpus.of([cache]).shuffled_batches(batch_size, [0, 0]):
            assert isinstance(config.model, LetConfig)
            layers_batch(arrays_of(pair_graph(side_by_side(table, cache.recipe))), config.model)

    dataset = GraphDataset(cache.folder)
    model = Let.for_dataset(dataset, encoder="bilstm")
    optimizer = torch.optim.AdamW(model.parameters())
    loader: DataLoader[Item] = DataLoader(dataset, batch_size, shuffle=True, collate_fn=collate)

    def plain_loop() -> None:
        for graph, labels in islice(loader, _PAIRS_A_ROUND // batch_size):
            optimizer.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(model(graph), labels).backward()
            optimizer.step()

    sides = {
        "a plain loop": lambda _: _PAIRS_A_ROUND / seconds_of(plain_loop),
        "steps": our_side(
            cache,
            config,
            Runtime.choose("cpu", "fp32"),
            typical_batches(cache, batch_size, _PAIRS_A_ROUND // batch_size),
        ),
        "batching alone": lambda _: len(cache) / seconds_of(batch_an_epoch),
    }
    rates = in_turns(sides, setup.rounds, "pairs/s")
    report("BiLSTM training, pairs/s", rates["steps"], at_least=300)
    report("a plain DataLoader loop / those steps", rates["a plain loop"] / rates["steps"], at_least=0.7)
    report("batching / a step", rates["steps"] / rates["batching alone"], at_most=0.15)
