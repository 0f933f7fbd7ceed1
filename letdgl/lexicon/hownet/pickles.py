"""Telling a pickle of plain data from one that would run code as it is read."""

import pickle
from pathlib import Path
from typing import Any

_CONTAINERS = {
    *(("builtins", name) for name in ("dict", "list", "set", "frozenset")),
    *(("collections", name) for name in ("OrderedDict", "defaultdict", "Counter")),
}


class CodeInPickle(Exception):
    pass


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module.replace("__builtin__", "builtins"), name) not in _CONTAINERS:
            raise CodeInPickle(f"{module}.{name}"[:80])
        return super().find_class(module, name)


def check_pickle(path: Path) -> None:
    with path.open("rb") as file:
        _DataOnly(file).load()
