"""Where downloads are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path

OFFLINE_REMEDY = (
    "Without a network, run `letdgl fetch DIR` on a machine that has one, copy DIR here "
    "and set LETDGL_HOME to it."
)


def home() -> Path:
    return Path(os.environ.get("LETDGL_HOME") or user_cache_path("letdgl")).expanduser()
