"""A list of configs and seeds, as a TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from letdgl.config import Config, Settings, read_settings, shipped
from letdgl.errors import LetdglError
from letdgl.models.registry import make_config

_Settings = dict[Literal["recipe", "model", "training"], dict[str, Any]]


class _PlanFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    config: Path | None = None
    """The config that every variant starts from: a shipped one's name, or a file relative to the list."""
    seeds: list[int] = Field(min_length=1)
    common: _Settings = {}
    variants: dict[str, _Settings] = Field(min_length=1)


Plan = dict[str, list[Config]]
"""Each variant's configs, one a seed. The others are compared with the first variant."""


def read_plan(
    path: Path,
    flags: Sequence[Settings] = (),
    seeds: Sequence[int] | None = None,
    inherited: Settings | None = None,
) -> Plan:
    """A variant's settings win over the flags, those over the list's common ones, and all over a cache's."""
    path = shipped(path, "experiments")
    try:
        listed = _PlanFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problem = error.errors()[0]
        raise LetdglError(
            f"Bad list of experiments {path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}."
        ) from error
    except ValueError as error:
        raise LetdglError(f"{path} is not a list of experiments in TOML and UTF-8: {error}") from error
    named = listed.config and (path.parent / listed.config if listed.config.suffix else listed.config)
    layers: list[Any] = [read_settings(named), listed.common, *flags]
    return {
        name: [
            make_config(*layers, cast(Settings, own), {"training": {"seed": seed}}, inherited=inherited)
            for seed in dict.fromkeys(seeds or listed.seeds)
        ]
        for name, own in listed.variants.items()
    }
