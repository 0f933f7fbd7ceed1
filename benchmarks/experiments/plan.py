"""A list of configs and seeds, as a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from letdgl.config import Config, Settings, read_settings
from letdgl.errors import LetdglError
from letdgl.models.registry import make_config

_Settings = dict[str, dict[str, Any]]


class _PlanFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    config: Path | None = None
    """The config that every variant starts from, relative to the list."""
    seeds: list[int] = Field(min_length=1)
    common: _Settings = {}
    variants: dict[str, _Settings] = Field(min_length=1)


Plan = dict[str, list[Config]]
"""Each variant's configs, one a seed. The others are compared with the first variant."""


def read_plan(path: Path, flags: Settings, seeds: list[int] | None = None) -> Plan:
    """A variant's own settings win over the flags, and those over the list's common ones."""
    try:
        listed = _PlanFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        raise LetdglError(f"{path} is not a list of experiments in TOML and UTF-8: {error}") from error
    base = read_settings(path.parent / listed.config if listed.config else None)
    return {
        name: [
            make_config(base, listed.common, flags, own, {"training": {"seed": seed}})
            for seed in dict.fromkeys(seeds or listed.seeds)
        ]
        for name, own in listed.variants.items()
    }
