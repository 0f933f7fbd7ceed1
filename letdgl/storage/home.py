"""Where downloads are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def offline_remedy(*flags: str) -> str:
    command = " ".join(["letdgl fetch DIR", *flags])
    return (
        f"Without a network, run `{command}` on a machine that has one, copy DIR here "
        "and set LETDGL_HOME to it."
    )


def home() -> Path:
    return Path(os.environ.get("LETDGL_HOME") or user_cache_path("letdgl")).expanduser()
