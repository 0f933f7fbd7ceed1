"""The models by their names, and a whole config for one of them."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from letdgl import plugins
from letdgl.config import Config, ModelConfig, RecipeConfig, Section, Settings, validated
from letdgl.errors import LetdglError
from letdgl.models.aligned.config import AlignedConfig
from letdgl.models.let.config import LetConfig
from letdgl.models.own import own_config

if TYPE_CHECKING:
    from letdgl.models.base import PairModel

MODELS: dict[str, type[ModelConfig]] = {"let": LetConfig, "aligned": AlignedConfig}
DEFAULT_KIND = "let"
UNTRAINED: Settings = {"model": {"kind": "aligned"}}
"""The model that works with no training, which `init` and an FAQ make and a teacher teaches."""


def model_class(config: ModelConfig) -> "type[PairModel]":
    if config.kind in MODELS:
        return resolve_name(config.model_class)
    return plugins.require("model", config.kind, getattr(config, "version", None)).code


def config_class(kind: object) -> type[ModelConfig]:
    name = str(kind)
    return MODELS[name] if name in MODELS else own_config(name, plugins.require("model", name))


def shipped_config(config: ModelConfig) -> ModelConfig:
    """Gives a plug-in's settings as those of the model that it derives from, which need none of its code."""
    schema = next(each for each in MODELS.values() if isinstance(config, each))
    return schema(**{name: getattr(config, name) for name in schema.model_fields.keys() - {"kind"}})


def make_config(*layers: Settings, inherited: Settings | None = None) -> Config:
    """Later layers override earlier ones, and all of them what a run or a cache handed down.

    The encoder brings defaults for the rest. A value of None leaves its key unset. A setting that the
    model would ignore is an error, unless it has its default value and so asks for nothing.
    """
    given, merged = _merged(*layers), _merged(inherited or {}, *layers)
    kind = merged["model"].get("kind", DEFAULT_KIND)
    schema = config_class(kind)
    encoder = merged["model"].get("encoder")
    brought = _merged(schema.encoder_defaults(encoder))
    robust = schema.robust_defaults(encoder) if given["training"].get("robust") else {}
    merged = _merged(brought, merged, robust, given)
    model = validated(schema, "model", _own_settings("model", merged["model"], kind))
    training = _own_settings("training", merged["training"], kind)
    training = {"metric": model.task.metrics[0]} | model.training_defaults(training) | training
    config = Config(
        recipe=validated(RecipeConfig, "recipe", merged["recipe"]),
        model=model,
        training=validated(schema.training_class, "training", training),
    )
    _check_task(config)
    for key, reason in config.model.ignored(config.recipe).items():
        section = "model" if key in schema.model_fields else "training"
        default = type(getattr(config, section)).model_fields[key].default
        if given[section].get(key) not in (None, default, brought[section].get(key)):
            raise _ignored(section, key, reason)
    return config


def _check_task(config: Config) -> None:
    task, training = config.model.task, config.training
    needs = {
        "--robust": training.robust,
        "--positive-weight": training.positive_weight != 1,
    }
    for what in filter(needs.get, needs):
        task.require_matches(what)
    if training.metric not in task.metrics:
        raise LetdglError(
            f"Bad setting: training.metric: the task {task.name} takes {', '.join(task.metrics)}, "
            f"not {training.metric!r}."
        )


def _merged(*layers: Settings) -> dict[str, dict[str, Any]]:
    merged: dict[str, dict[str, Any]] = {section: {} for section in Config.model_fields}
    for layer in layers:
        for section, values in layer.items():
            merged[section] |= {key: value for key, value in values.items() if value is not None}
    return merged


def _own_settings(section: str, values: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """Gives the values, without those that only spell out another model's defaults."""
    schemas: dict[str, type[Section]] = {
        name: each if section == "model" else each.training_class
        for name, each in (MODELS | {kind: config_class(kind)}).items()
    }
    own = dict(values)
    for other, schema in schemas.items():
        for key in sorted(own.keys() & schema.model_fields.keys() - schemas[kind].model_fields.keys()):
            if own.pop(key) != schema.model_fields[key].default:
                raise _ignored(section, key, f"it belongs to --model {other}, and this model is {kind}")
    return own


def _ignored(section: str, key: str, reason: str) -> LetdglError:
    return LetdglError(f"Bad setting: {section}.{key} would be ignored: {reason}. Leave it out.")
