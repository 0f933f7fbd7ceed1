"""What opens the runs and exports of earlier formats."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo

from letdgl.config import ModelConfig, Section, TrainingConfig
from letdgl.models.registry import DEFAULT_KIND, config_class


def _stored_model(stored: Any) -> Any:
    """Format 1 names no kind, and the aligned models of format 2 have no word knowledge."""
    if not isinstance(stored, dict):
        return stored
    return _own_settings(config_class(stored.get("kind", DEFAULT_KIND)), {"word_knowledge": False} | stored)


def _stored_training(stored: Any, info: ValidationInfo) -> Any:
    if not isinstance(stored, dict) or "model" not in info.data:
        return stored
    return _own_settings(info.data["model"].training_class, stored)


def _own_settings(schema: type[Section], stored: dict[str, Any]) -> Section:
    """Format 2 holds the settings of both models, and others may hold one that is gone."""
    return schema.model_validate({key: stored[key] for key in stored.keys() & schema.model_fields.keys()})


StoredModel = Annotated[SerializeAsAny[ModelConfig], BeforeValidator(_stored_model)]
StoredTraining = Annotated[SerializeAsAny[TrainingConfig], BeforeValidator(_stored_training)]


def with_tied_weights(weights: dict[str, Any], metadata: dict[str, str]) -> dict[str, Any]:
    """Format 1 saved a weight of two names once, and the other name in the file's metadata."""
    return {name: weights[kept] for name, kept in metadata.items() if kept in weights} | weights
