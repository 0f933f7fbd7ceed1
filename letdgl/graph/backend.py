"""The one module that imports DGL. `letdgl._dgl_environment` has prepared the way."""

import dgl
import dgl.function as fn
from dgl import DGLGraph
from dgl.data import DGLDataset
from dgl.ops import edge_softmax

__all__ = ["DGLDataset", "DGLGraph", "dgl", "edge_softmax", "fn"]
