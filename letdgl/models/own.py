"""The settings of a model that a plug-in has registered: its class's, with its name and version."""

from functools import cache
from typing import Any

from pydantic import create_model

from letdgl import plugins
from letdgl.config import ModelConfig
from letdgl.errors import LetdglError


@cache
def own_config(name: str, plugin: plugins.Plugin) -> type[ModelConfig]:
    if not hasattr(plugin.code, "config_class"):
        raise LetdglError(f"The model {name} must be a subclass of letdgl.Let.")
    return create_model(
        name, __base__=plugin.code.config_class, kind=(str, name), version=(str, plugin.version)
    )


def config_of(model: Any) -> type[ModelConfig]:
    """A class that is not registered counts as the model that it derives from."""
    named = (own_config(name, each) for (_, name), each in plugins.REGISTERED.items() if each.code is model)
    return next(named, model.config_class)
