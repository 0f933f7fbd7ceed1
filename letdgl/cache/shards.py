"""Writing a shard: the graphs of its distinct texts, and which two make each pair."""

import struct
from pathlib import Path

import numpy as np
import torch

from letdgl.cache.shard_reader import HEADER, HEADER_BYTES
from letdgl.errors import first_line
from letdgl.graph.backend import dgl
from letdgl.graph.heterographs import to_graph
from letdgl.graph.pairs import PairTable
from letdgl.storage.files import replacing

_TRAILER = struct.Struct("<QQQ")  # the number of graphs, each one's offset, and the size of those two
_TRAILER_OF_ONE_GRAPH = (1, 16)


def write_shard(path: Path, table: PairTable) -> None:
    beside = {
        "counts": table.graphs.counts,  # a saved batch forgets its boundaries
        "lengths": table.graphs.lengths,
        "truncated": table.graphs.truncated.astype(np.int8),
        "members": table.members.astype(np.int32),
        "labels": table.labels,
    }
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
        file.seek(len(HEADER))
        file.write(bytes(HEADER_BYTES - len(HEADER)))
