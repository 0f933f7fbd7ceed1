"""How well some characters fit their text, by an encoder that was pretrained to predict masked words."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from letdgl.config import BILSTM
from letdgl.graph.arrays import length_groups
from letdgl.graph.batching import encoder_input
from letdgl.graph.recipe import Recipe
from letdgl.models.base import moved
from letdgl.models.pooling import LOADING
from letdgl.storage.encoders import encoder_folder
from letdgl.storage.hub import Need
from letdgl.text.words.dictionary import Span

log = logging.getLogger(__name__)
_BATCH_SIZE = 32


class Fluency:
    def __init__(self, model: Any, mask_id: int, recipe: Recipe) -> None:
        self._model, self._mask_id, self._recipe = model.eval(), mask_id, recipe

    @torch.no_grad()
    def __call__(self, texts: Sequence[str], spans: Sequence[Span]) -> np.ndarray:
        """Gives the mean log-probability of each span's tokens, when all of them are masked."""
        tokens = [np.array(self._recipe.tokenizer.tokenize(self._recipe.normalise(text))) for text in texts]
        lengths, found = np.array(list(map(len, tokens))), np.zeros(len(texts))
        for rows in length_groups(lengths, max_rows=_BATCH_SIZE):
            ids, starts, ends = np.concatenate([tokens[row] for row in rows]).T
            owner = np.repeat(rows, lengths[rows])
            is_masked = (starts < np.array(spans)[owner, 1]) & (np.array(spans)[owner, 0] < ends)
            masked = np.where(is_masked, self._mask_id, ids)
            batch = encoder_input(masked, lengths[rows], self._recipe.tokenizer.template, paired=False)
            batch = moved(batch._replace(token_slots=batch.token_slots[is_masked]), self._model.device)
            logits = batch.at_tokens(
                self._model(input_ids=batch.ids, attention_mask=batch.mask.long()).logits
            )
            own = logits.log_softmax(dim=1).cpu().numpy()[np.arange(len(logits)), ids[is_masked]]
            found[rows] = [own[owner[is_masked] == row].mean() for row in rows]
        return found


def load_fluency(encoder: str, recipe: Recipe, device: torch.device) -> Fluency | None:
    """Gives None, and says so, for an encoder that has no weights for masked words."""
    from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoModelForMaskedLM, AutoTokenizer

    if encoder != BILSTM:
        folder = encoder_folder(encoder, Need.WEIGHTS)
        if type(AutoConfig.from_pretrained(folder, trust_remote_code=False)) in MODEL_FOR_MASKED_LM_MAPPING:
            model, report = AutoModelForMaskedLM.from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True, **LOADING
            )
            if not report["missing_keys"]:
                mask_id = AutoTokenizer.from_pretrained(folder, trust_remote_code=False).mask_token_id
                return Fluency(model.to(device), mask_id, recipe)
    log.warning(
        "The encoder %s predicts no masked words, so counterfactuals that read badly are kept. For fluent "
        "ones, run `letdgl counterfactuals` with a BERT as --encoder, and give its file as one more --train.",
        encoder,
    )
    return None
