"""A pretrained model's tokenizer, and the kinds of model that cannot serve as an encoder."""

import json
from pathlib import Path
from typing import Any

from letdgl.errors import LetdglError, first_line
from letdgl.storage.encoders import encoder_folder, pretrained_name
from letdgl.storage.hub import MODULES, Need

_REMEDY = "--encoder takes a BERT-like model, such as BAAI/bge-small-zh-v1.5, by its name or its folder."
_STATIC_MODULES = ("StaticEmbedding", "WordEmbeddings", "BoW")


def load_pretrained_tokenizer(encoder: str) -> Any:
    """It is the first that is read of an encoder, so one that cannot serve is told before its download."""
    folder, name = encoder_folder(encoder, Need.TOKENIZER), pretrained_name(encoder)

    from transformers import AutoTokenizer

    try:
        if kind := _unusable_kind(folder):
            raise LetdglError(f"{name} is {kind}. {_REMEDY}")
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except LetdglError:
        raise
    except Exception as error:  # each of the file formats raises its own
        raise LetdglError(f"Cannot load the tokenizer of {name}: {first_line(error)} {_REMEDY}") from error


def _unusable_kind(folder: Path) -> str | None:
    from transformers.models.auto import modeling_auto

    config = _json(folder / "config.json") or {}
    modules = [each["type"].rpartition(".")[2] for each in _json(folder / MODULES) or ()]
    family = config.get("model_type")
    if family == "model2vec" or any(each in _STATIC_MODULES for each in modules):
        return "a static model, which has one vector for a token whatever its context"
    if config.get("is_encoder_decoder"):
        return "an encoder-decoder model, which letdgl cannot use"
    if config.get("is_decoder") or (
        family in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and family not in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    ):
        return "a decoder, whose tokens do not see those after them"
    if "auto_map" in config and family not in modeling_auto.MODEL_MAPPING_NAMES:
        return "a model that brings code of its own, which letdgl does not run"
    return None


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else None
