"""Stage 1: a vector for each token, and one for the pair."""

import inspect
import logging
from abc import ABC, abstractmethod
from contextlib import nullcontext
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from letdgl.config import ModelConfig, count_of
from letdgl.errors import LetdglError
from letdgl.graph.batching import EncoderInput
from letdgl.graph.recipe import Recipe
from letdgl.models.frozen_layers import FrozenLayers, layer_stack
from letdgl.models.pooling import LOADING, Pooling, PoolingConfig, load_pooling
from letdgl.storage.encoders import encoder_folder
from letdgl.storage.hub import Need

log = logging.getLogger(__name__)
EncoderConfig = dict[str, Any]
_POOLING_KEY = "letdgl_pooling"
# A config can name code to fetch and run under these keys, and a run folder may be a stranger's.
_CODE_KEYS = ("auto_map", "custom_pipelines", "quantization_config", "_implementation")


class Encoded(NamedTuple):
    tokens: Tensor
    """(token nodes, width). With pooling, (token nodes, 2, width): the mean of all layers, and the last."""
    rows: Tensor  # (rows of the input, width)


class Encoder(nn.Module, ABC):
    width: int
    is_pretrained: bool
    in_bf16 = False
    frozen: FrozenLayers | None = None

    @abstractmethod
    def forward(self, batch: EncoderInput, embedded: Tensor | None = None) -> Encoded:
        """Encodes padded rows of token ids, of shape (rows, length), as in the paper's input module.

        `embedded` stands in for the ids, so that an exported encoder need not hold the vocabulary.

        Returns:
            A state for each token node, without the special tokens and the padding, and one for each row.
        """

    @abstractmethod
    def token_embeddings(self) -> Tensor: ...

    @abstractmethod
    def saved_config(self) -> EncoderConfig:
        """Gives what `blank_encoder` needs besides our own config."""

    def keep_layers(self, count: int | None) -> None:
        """Keep so many layers, evenly spaced, the last among them. None keeps them all."""

    def freeze_layers(self, amount: float) -> None:
        """Leaves the embeddings and the lowest layers out of training. `amount` is a count or a share."""


class PretrainedEncoder(Encoder):
    is_pretrained = True

    def __init__(self, transformer: Any, pooling: Pooling | None = None) -> None:
        """Without `pooling`, a row's vector is c_CLS."""
        super().__init__()
        self.transformer = transformer
        self.pooling = pooling
        self.width = transformer.config.hidden_size
        takes_types = "token_type_ids" in inspect.signature(transformer.forward).parameters
        self._uses_types = takes_types and getattr(transformer.config, "type_vocab_size", 0) > 1
        self.prompt = None
        if pooling is not None and pooling.config.prompt:
            # Embedded already, as an exported encoder does not hold the vocabulary.
            self.prompt = nn.Parameter(self.token_embeddings()[pooling.config.prompt].detach())

    def forward(self, batch: EncoderInput, embedded: Tensor | None = None) -> Encoded:
        mask, types = batch.mask, batch.types
        if self.prompt is not None:
            embedded = self.token_embeddings()[batch.ids] if embedded is None else embedded
            prompt = self.prompt.expand(embedded.shape[0], -1, -1)
            embedded = self._prompted(embedded, prompt)
            mask = self._prompted(mask, mask.new_ones(prompt.shape[:2]))
            types = self._prompted(types, types.new_zeros(prompt.shape[:2]))
        skipping = self.frozen.skipped(batch) if self.frozen and self.frozen.stand_in else nullcontext()
        with skipping, torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=self.in_bf16):
            inputs = self.inputs(batch.ids, embedded, mask, types)
            output = self.transformer(**inputs, output_hidden_states=self.pooling is not None)
        states, pooled = output.last_hidden_state, getattr(output, "pooler_output", None)
        if self.pooling is not None:
            layers = [each for each in output.hidden_states if each.shape == states.shape]
            blended = sum(layers, torch.zeros_like(states, dtype=torch.float32)) / len(layers)
            tokens = torch.stack([blended, states.float()], dim=2)
            if self.prompt is not None:  # the slots are of texts alone, which follow the prompt
                tokens = tokens[:, len(self.prompt) :]
            return Encoded(batch.at_tokens(tokens), self.pooling(states.float(), mask))
        return Encoded(batch.at_tokens(states).float(), (states[:, 0] if pooled is None else pooled).float())

    def inputs(self, ids: Tensor, embedded: Tensor | None, mask: Tensor, types: Tensor) -> dict[str, Tensor]:
        tokens = {"input_ids": ids} if embedded is None else {"inputs_embeds": embedded}
        return (
            tokens | {"attention_mask": mask.long()} | ({"token_type_ids": types} if self._uses_types else {})
        )

    def _prompted(self, rows: Tensor, prompt: Tensor) -> Tensor:
        assert self.pooling is not None
        start = self.pooling.config.prompt_start
        return torch.cat([rows[:, :start], prompt, rows[:, start:]], dim=1)

    def use_plain_attention(self) -> None:
        """On a CPU in bf16, torch's fused attention takes a third of a step over texts as short as these."""
        self.transformer.set_attn_implementation("eager")

    def keep_layers(self, count: int | None) -> None:
        if count is None:
            return
        config, stack = self.transformer.config, getattr(self.transformer, "encoder", None)
        if not isinstance(getattr(stack, "layer", None), nn.ModuleList) or count > config.num_hidden_layers:
            raise LetdglError(f"This encoder cannot be cut to {count} layers. Leave --encoder-layers out.")
        kept = [config.num_hidden_layers * number // count - 1 for number in range(1, count + 1)]
        stack.layer = nn.ModuleList(stack.layer[index] for index in kept)  # type: ignore[union-attr]
        config.num_hidden_layers = count

    def freeze_layers(self, amount: float) -> None:
        stack = layer_stack(self.transformer)
        n_layers = self.transformer.config.num_hidden_layers if stack else 1
        if (count := count_of(amount, n_layers)) >= n_layers:
            raise LetdglError(
                f"This encoder can freeze at most {n_layers - 1} layers. Lower --frozen-layers."
            )
        if stack and count:
            self.frozen = FrozenLayers(self.transformer, stack, count)
            log.info("The lowest %d of the encoder's %d layers are frozen.", count, n_layers)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.frozen:
            self.frozen.stop_dropout()
        return self

    def token_embeddings(self) -> Tensor:
        return self.transformer.get_input_embeddings().weight

    def saved_config(self) -> EncoderConfig:
        pooling = {} if self.pooling is None else {_POOLING_KEY: self.pooling.config.model_dump()}
        return _without_code(self.transformer.config.to_dict()) | {"_name_or_path": ""} | pooling


def pretrained_encoder(config: ModelConfig, recipe: Recipe, *, pooled: bool = False) -> Encoder:
    """Gives the encoder that training starts from. If `pooled`, it pools each row in its own way."""
    folder = encoder_folder(config.encoder, Need.POOLING if pooled else Need.WEIGHTS)

    from transformers import AutoModel

    try:
        transformer, report = AutoModel.from_pretrained(
            folder, trust_remote_code=False, output_loading_info=True, **LOADING
        )
        pooling = load_pooling(folder) if pooled else None
    except Exception as error:  # each of the file formats raises its own
        cause = " ".join(str(error).split())[:300].rstrip(".")
        raise LetdglError(
            f"Cannot load the encoder {config.encoder}: {cause}. Try another --encoder."
        ) from error
    # Checkpoints trained on masked words alone have no pooler, which fine-tuning learns quickly.
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise LetdglError(f"The encoder {config.encoder} lacks weights such as {missing[0]}. Is it whole?")
    if transformer.config.is_encoder_decoder:
        raise LetdglError(f"{config.encoder} is an encoder-decoder model. --encoder takes a BERT-like one.")
    encoder = _fitting(PretrainedEncoder(transformer, pooling), recipe)
    encoder.keep_layers(config.encoder_layers)
    return encoder


def blank_encoder(saved: EncoderConfig) -> Encoder:
    """Gives an encoder of the right shape, for saved weights to fill."""
    from transformers import AutoConfig, AutoModel
    from transformers.initialization import no_init_weights

    pooling = Pooling(PoolingConfig(**saved.pop(_POOLING_KEY))) if _POOLING_KEY in saved else None
    shape = AutoConfig.for_model(**_without_code(saved))
    with no_init_weights():
        transformer = AutoModel.from_config(shape, trust_remote_code=False, dtype=torch.float32)
    return PretrainedEncoder(transformer, pooling)


def _fitting(encoder: PretrainedEncoder, recipe: Recipe) -> PretrainedEncoder:
    positions = getattr(encoder.transformer.config, "max_position_embeddings", recipe.max_tokens)
    # RoBERTa's kin, such as XLM-R and MPNet, count positions from the one after their padding's.
    table = getattr(getattr(encoder.transformer, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1
    if encoder.prompt is not None:
        positions -= len(encoder.prompt)
    if positions < recipe.max_tokens:
        raise LetdglError(
            f"The encoder reads at most {positions} tokens, and the recipe allows {recipe.max_tokens}. "
            "Lower --max-tokens."
        )
    return encoder


def _without_code(config: EncoderConfig) -> EncoderConfig:
    return {
        key: _without_code(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not any(part in str(key) for part in _CODE_KEYS)
    }
