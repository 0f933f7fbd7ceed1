"""A shard is one DGL file with the graphs of its distinct texts, and which two make each pair."""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from letdgl.cache.migrations import shard_of_format_1
from letdgl.errors import first_line
from letdgl.graph.backend import dgl
from letdgl.graph.heterographs import to_graph
from letdgl.graph.pairs import PairTable
from letdgl.graph.texts import TextGraphs, edge_key
from letdgl.storage.files import replacing
from letdgl.tables.pairs import Pair
from letdgl.tasks.base import Task
from letdgl.tasks.match import MATCH

_HEADER_USED, _HEADER_BYTES = 32, 4096
_TRAILER = struct.Struct("<QQQ")  # the number of graphs, each one's offset, and the size of those two
_TRAILER_OF_ONE_GRAPH = (1, 16)


def read_shard(path: Path, pairs: Sequence[Pair]) -> PairTable:
    """`pairs` are the shard's, as typed. Raises ValueError for a file that is not a consistent shard."""
    try:
        (graph,), beside = dgl.load_graphs(str(path))
        arrays = {name: values.numpy() for name, values in beside.items()}
        arrays |= {
            edge_key(kind): torch.stack(graph.edges(etype=kind)).numpy() for kind in graph.canonical_etypes
        }
        for kind in graph.ntypes:
            arrays |= {f"{kind}.{name}": values.numpy() for name, values in graph.nodes[kind].data.items()}
        if "members" not in arrays:
            arrays = shard_of_format_1(arrays)
        members = arrays["members"]
        texts = dict(
            zip(members.ravel().tolist(), (text for pair in pairs for text in pair[:2]), strict=True)
        )
        graphs = TextGraphs.from_arrays(arrays, [texts[row] for row in range(len(texts))])
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from error
    except dgl.DGLError as error:
        raise ValueError("DGL cannot read it") from error
    return PairTable.of(pairs, graphs, members)


def write_shard(path: Path, table: PairTable, task: Task = MATCH) -> None:
    labels = task.labels(table.targets)
    labels = labels if labels.dtype.kind == "f" else labels.astype(np.int8)
    arrays = table.graphs.to_arrays() | {"members": table.members.astype(np.int32), "labels": labels}
    # A saved batch forgets its boundaries, so `counts` lies beside it.
    beside = {name: arrays[name] for name in ("counts", "lengths", "truncated", "members", "labels")}
    with replacing(path) as partial:
        try:
            tensors = {name: torch.from_numpy(values) for name, values in beside.items()}
            dgl.save_graphs(str(partial), [to_graph(table.graphs)], tensors, formats="coo")
        except dgl.DGLError as error:
            raise OSError(f"is the disk full? ({first_line(error)[-80:]})") from error
        _finish_file(partial)


def _finish_file(path: Path) -> None:
    with path.open("rb+") as file:
        # DGL ignores a failure to flush its last buffer, and loads such a file without complaint.
        file.seek(max(path.stat().st_size - _TRAILER.size, 0))
        end = file.read()
        if len(end) < _TRAILER.size or _TRAILER.unpack(end)[::2] != _TRAILER_OF_ONE_GRAPH:
            raise OSError("is the disk full? (the file was cut short)")
        # It also pads its header with scraps of its stack, so equal shards would differ.
        file.seek(_HEADER_USED)
        file.write(bytes(_HEADER_BYTES - _HEADER_USED))
