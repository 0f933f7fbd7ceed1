"""What every model is: `read` turns texts into states, and `compare` turns states into a logit a pair."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from letdgl.cache.corpus import Corpus
from letdgl.config import ModelConfig
from letdgl.errors import LetdglError
from letdgl.graph.batching import with_leaves
from letdgl.graph.pairs import PairTable
from letdgl.graph.recipe import Recipe
from letdgl.models.encoders import Encoder, EncoderConfig, blank_encoder, pretrained_encoder
from letdgl.models.layers.kernels import Kernel
from letdgl.models.scorer import Scorer

_Nested = TypeVar("_Nested")


class Traceable(NamedTuple):
    """Work on named tensors, with two inputs of different shapes: one to trace it, and one to check it."""

    work: Callable[[dict[str, Tensor]], Sequence[Tensor]]
    example: dict[str, np.ndarray]
    check: dict[str, np.ndarray]


class PairModel(nn.Module, Scorer):
    """A model in torch. A new one needs `batch`, `read` and `compare`; the other methods have defaults."""

    works_untrained: ClassVar[bool] = False
    """Training then has a model to fall back on, which an epoch must beat on dev."""

    def __init__(self, config: ModelConfig, recipe: Recipe, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.recipe = recipe
        self.encoder = encoder
        self.corrections = recipe.corrections()
        self._kernel: Kernel | None = None

    @classmethod
    def fresh(cls, config: Any, recipe: Recipe) -> Self:
        """Gives the model that training starts from."""
        return cls(config, recipe, pretrained_encoder(config, recipe))

    @classmethod
    def blank(cls, config: Any, recipe: Recipe, saved: EncoderConfig) -> Self:
        """Gives a model of the right shape, for saved weights to fill. Nothing is downloaded."""
        return cls(config, recipe, blank_encoder(saved))

    def continued(self, config: Any, recipe: Recipe) -> Self:
        """Gives these weights under other settings, and under a recipe whose lexicon may differ."""
        if recipe.tokenizer.serialised != self.recipe.tokenizer.serialised:
            raise LetdglError(
                "The data was built with another tokenizer than the --init-from run's. Give the pair file."
            )
        self.encoder.keep_layers(config.encoder_layers)
        if self.encoder.is_pretrained:
            model = type(self)(config, recipe, self.encoder)
        else:  # it is made anew, as its dropout is one of our settings
            model = self.blank(config, recipe, {})
        # A part that only the new settings have, such as LET's marks, keeps its first weights.
        earlier = self.state_dict()
        weights = {name: earlier.get(name, own) for name, own in model.state_dict().items()}
        model.load_state_dict(weights | model.lexicon_weights(self))
        return model

    def lexicon_weights(self, earlier: Self) -> dict[str, Tensor]:
        """Gives the weights that depend on the lexicon, made to suit ours from those of `earlier`."""
        return {}

    def start_training(self, training: Any) -> None:
        """Freezes what is not to be trained."""

    def prepare_for_training(self, corpora: Sequence[Corpus]) -> list[Corpus]:
        """Gives the pairs as `batch` takes them. It may do now what every epoch would repeat."""
        return list(corpora)

    def make_room_to_learn(self, n_steps: int) -> None:
        """Readies weights that no step has changed for so many steps."""

    def highest_threshold(self) -> float:
        """Above it, the model would break a promise of its own."""
        return 1.0

    def forward(self, batch: Any) -> Tensor:
        return self.compare(self.read(batch.texts), batch.pairs)

    @abstractmethod
    def read(self, texts: Any) -> Any: ...

    @abstractmethod
    def compare(self, states: Any, pairs: Any) -> Tensor: ...

    @abstractmethod
    def batch(self, pairs: PairTable) -> Any:
        """Gives what `forward` takes, on the model's device: `texts` to read, and `pairs` to compare."""

    @torch.no_grad()
    def batch_logits(self, pairs: PairTable) -> np.ndarray:
        return self.scoring()(self.batch(pairs)).cpu().numpy()

    def heads(self) -> dict[str, Traceable]:
        """Gives the layers above the encoder that its `exported_class` runs, by their names."""
        raise NotImplementedError

    def exported_embeddings(self) -> np.ndarray:
        return self.encoder.token_embeddings().detach().numpy()

    def needs_exact_embeddings(self) -> bool:
        """Otherwise an export in int8 rounds them too, to a quarter of their size."""
        return False

    def scoring(self) -> Self:
        """`eval`, without walking every module for every batch."""
        return self.eval() if self.training else self

    @property
    def kernel(self) -> Kernel:
        """Unless a runtime has chosen, it is DGL's on the CPU, and torch's on any other device."""
        return self._kernel or ("dgl" if self.device.type == "cpu" else "torch")

    @kernel.setter
    def kernel(self, kernel: Kernel) -> None:
        self._kernel = kernel

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def moved(batch: _Nested, device: torch.device) -> _Nested:
    """Gives the batch with its arrays as tensors on the device."""
    return with_leaves(
        batch, lambda _, leaf: torch.from_numpy(leaf).to(device) if isinstance(leaf, np.ndarray) else leaf
    )
