"""What passes between `Let`'s `encode`, `read` and `compare`."""

from typing import NamedTuple

from torch import Tensor

from letdgl.graph.batching import SenseInput
from letdgl.models.encoders import Encoded
from letdgl.models.layers.kernels import Relations
from letdgl.models.let.sagt import Lattices


class TextInput(NamedTuple):
    """What `read` takes. The encoder alone has only `encoded`."""

    encoded: Encoded
    relations: Relations
    senses: SenseInput | None
    annotations: dict[str, Tensor]


class LetStates(NamedTuple):
    pairs: Tensor  # c_CLS
    tokens: Tensor
    lattices: Lattices | None  # None for the encoder alone
