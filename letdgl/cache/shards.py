"""Graph tables as DGL heterographs, in memory and on disk."""

import struct
from pathlib import Path

import numpy as np
import torch

from letdgl.cache.shard_reader import HEADER, HEADER_BYTES
from letdgl.errors import first_line
from letdgl.graph.backend import DGLGraph, dgl
from letdgl.graph.schema import NODE_FEATURES, EdgeType
from letdgl.graph.table import GraphTable
from letdgl.storage.files import replacing

_TRAILER = struct.Struct("<QQQ")  # the number of graphs, each one's offset, and the size of those two
_TRAILER_OF_ONE_GRAPH = (1, 16)


def heterograph(edges: dict[EdgeType, np.ndarray], sizes: dict[str, int]) -> DGLGraph:
    """Empty relations are kept, as graphs only batch when their schemas agree."""
    ends = {
        kind: tuple(torch.from_numpy(np.ascontiguousarray(pair, np.int32))) for kind, pair in edges.items()
    }
    return dgl.heterograph(ends, num_nodes_dict=sizes, idtype=torch.int32)


def to_graph(table: GraphTable) -> DGLGraph:
    """One batched heterograph, which `dgl.unbatch` splits into pairs."""
    graph = heterograph(table.edges, {kind: table.size(kind) for kind in NODE_FEATURES})
    for kind, features in table.nodes.items():
        graph.nodes[kind].data.update({name: torch.from_numpy(values) for name, values in features.items()})
    graph.set_batch_num_nodes({kind: torch.from_numpy(table.count(kind)).int() for kind in graph.ntypes})
    graph.set_batch_num_edges(
        {kind: torch.from_numpy(table.count(kind)).int() for kind in graph.canonical_etypes}
    )
    return graph


def write_shard(path: Path, table: GraphTable) -> None:
    # A saved batch forgets its boundaries, so the counts are saved beside it.
    beside = {"counts": table.counts, "labels": table.labels, "truncated": table.truncated.astype(np.int8)}
    with replacing(path) as partial:
        try:
            tensors = {name: torch.from_numpy(values) for name, values in beside.items()}
            dgl.save_graphs(str(partial), [to_graph(table)], tensors, formats="coo")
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
