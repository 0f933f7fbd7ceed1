"""How well some characters fit their text, by an encoder that was pretrained to predict masked words."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from letdgl.config import BILSTM
from letdgl.graph.arrays import length_groups
from letdgl.models.pooling import LOADING
from letdgl.storage.encoders import encoder_folder
from letdgl.storage.hub import Need
from letdgl.text.normalise import Normalise
from letdgl.text.words.dictionary import Span

log = logging.getLogger(__name__)
_BATCH_SIZE = 32


class Fluency:
    def __init__(self, model: Any, tokenizer: Any, normalise: Normalise) -> None:
        self._model, self._tokenizer, self._normalise = model.eval(), tokenizer, normalise

    @torch.no_grad()
    def __call__(self, texts: Sequence[str], spans: Sequence[Span]) -> np.ndarray:
        """Gives the mean log-probability of each span's tokens, when all of them are masked."""
        found = np.zeros(len(texts))
        for rows in length_groups(np.array(list(map(len, texts))), max_rows=_BATCH_SIZE):
            batch = self._tokenizer(
                [self._normalise(texts[row]) for row in rows],
                padding=True,
                truncation=True,
                max_length=self._model.config.max_position_embeddings - 2,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets, own = batch.pop("offset_mapping"), torch.tensor([spans[row] for row in rows])
            is_masked = (offsets[..., 0] < own[:, 1:]) & (own[:, :1] < offsets[..., 1])
            ids = batch["input_ids"]
            batch["input_ids"] = ids.masked_fill(is_masked, self._tokenizer.mask_token_id)
            logits = self._model(**batch.to(self._model.device)).logits[is_masked.to(self._model.device)]
            losses = torch.zeros(ids.shape).masked_scatter(
                is_masked, cross_entropy(logits.cpu(), ids[is_masked], reduction="none")
            )
            found[rows] = -(losses.sum(dim=1) / is_masked.sum(dim=1).clamp_min(1)).numpy()
        return found


def load_fluency(encoder: str, normalise: Normalise, device: torch.device) -> Fluency | None:
    """Gives None, and says so, for an encoder that has no weights for masked words."""
    from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoModelForMaskedLM, AutoTokenizer

    if encoder != BILSTM:
        folder = encoder_folder(encoder, Need.WEIGHTS)
        if type(AutoConfig.from_pretrained(folder, trust_remote_code=False)) in MODEL_FOR_MASKED_LM_MAPPING:
            model, report = AutoModelForMaskedLM.from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True, **LOADING
            )
            if not report["missing_keys"]:
                tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
                return Fluency(model.to(device), tokenizer, normalise)
    log.warning(
        "The encoder %s predicts no masked words, so counterfactuals that read badly are kept. For fluent "
        "ones, run `letdgl counterfactuals` with a BERT as --encoder, and give its file as one more --train.",
        encoder,
    )
    return None
