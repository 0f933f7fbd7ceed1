"""One's own segmenters, annotators and models, each registered under a name and a version.

A stored folder holds no code. That comes from the user's own program, from `--code`, or from an
installed package's entry point.
"""

import hashlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast

from letdgl.errors import LetdglError
from letdgl.plugin_source import source_of

ENTRY_POINTS = "letdgl.plugins"
Kind = Literal["segmenter", "annotator", "model"]
Code = TypeVar("Code", bound=Callable[..., Any])

_TAKEN = {
    "segmenter": ("jieba", "pkuseg", "thulac", "chars", "user", "word", "count", "senses", "n_senses"),
    "annotator": (
        *("start", "end", "sources", "side", "part_of", "precedes", "reaches", "sense_of", "defines"),
        *("peer", "member_of", "forward", "backward", "contains", "self", "cross", "token_of"),
    ),
    "model": ("let", "aligned"),
}


class Word(NamedTuple):
    """A word of a lattice, as an annotator is given it. `start` and `end` slice the text."""

    text: str
    start: int
    end: int


class Plugin(NamedTuple):
    code: Any
    version: str
    digest: str
    """Of its source, to tell an edit that the version does not. It is empty if that cannot be read."""
    values: tuple[str, ...] | None = None
    edges: bool = False


REGISTERED: dict[tuple[Kind, str], Plugin] = {}
LOADED_FILES: list[Path] = []


def segmenter(name: str, *, version: str) -> Callable[[Code], Code]:
    """Registers the function `cut(text)` as a segmenter.

    It is given a stretch of normalised text with no space in it. It returns the words, as strings or as
    `(start, end)` spans, which may overlap. A character that no span covers becomes a word.

    Args:
        name: The name that `--segmenters` then takes.
        version: Change it when the results change through something outside the function's own file.
    """
    return _registering("segmenter", name, version)


def annotator(
    name: str, *, version: str, values: Sequence[str] | None = None, edges: bool = False
) -> Callable[[Code], Code]:
    """Registers the function `annotate(text, words)` as an annotator.

    It is given a text as typed and its lattice's words, each a `Word`. It returns a number for each word.

    Args:
        name: The name that `--annotators` then takes, and that of the graph's new feature or edge type.
        version: Change it when the results change through something outside the function's own file.
        values: If given, the function returns one of these values, or None, for each word. The graph
            stores 1 + the value's index, or 0.
        edges: If true, the function returns pairs of the words' indices, from sender to receiver.
    """
    if edges and values is not None:
        raise LetdglError(f"The annotator {name} gives either values or edges. Register one for each.")
    return _registering("annotator", name, version, None if values is None else tuple(values), edges)


def model(name: str, *, version: str) -> Callable[[Code], Code]:
    """Registers a subclass of `letdgl.Let` as a model.

    Args:
        name: The name that `--model` then takes.
        version: Change it when the results change through something outside the class's own file.
    """
    return _registering("model", name, version)


def find(kind: Kind, name: str) -> Plugin | None:
    if (kind, name) not in REGISTERED:
        _load_entry_points()
    return REGISTERED.get((kind, name))


def require(kind: Kind, name: str, version: str | None = None) -> Plugin:
    """Gives the plug-in that the user, or a stored folder with its `version`, names."""
    found = find(kind, name)
    if found is None:
        ours = {"segmenter": "jieba, pkuseg, thulac or chars", "model": "let or aligned"}.get(kind)
        raise LetdglError(
            f"No {kind} is called {name!r}. "
            + (f"Choose from {ours}. " if ours else "")
            + "For one of your own, give its file with --code FILE.py, or install its package."
        )
    if version not in (None, found.version):
        raise LetdglError(
            f"This was made with version {version} of the {kind} {name}, and the code has version "
            f"{found.version}. Give that version with --code, or build and train again."
        )
    return found


def code_digests(**names: Iterable[str]) -> dict[str, str]:
    """Gives a digest for each named plug-in that is at hand, under a key such as "segmenter twos"."""
    own = ((kind, name) for kind, each in names.items() for name in each if name not in _TAKEN[kind])
    found = {f"{kind} {name}": find(cast(Kind, kind), name) for kind, name in own}
    return {key: plugin.digest for key, plugin in found.items() if plugin and plugin.digest}


def require_unedited(stored: Mapping[str, str]) -> None:
    """Refuses the plug-ins at hand whose code is no longer that of these `code_digests`."""
    for key, digest in stored.items():
        kind, name = key.split()
        if code_digests(**{kind: [name]}).get(key, digest) != digest:
            raise LetdglError(
                f"The code of the {key} has changed since this was made with it. "
                "Give the earlier code with --code, or build and train again."
            )


def load_code(path: Path) -> None:
    """Runs a file of the user's. A fault in it keeps its traceback, which the user needs."""
    path = path.resolve()
    spec = importlib.util.spec_from_file_location(f"letdgl_code_{len(LOADED_FILES)}", path)
    if spec is None or spec.loader is None:
        raise LetdglError(f"--code takes a Python file, and {path.name} does not end in .py.")
    if path not in LOADED_FILES:
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        LOADED_FILES.append(path)


def _registering(kind: Kind, name: str, version: str, *more: Any) -> Callable[[Code], Code]:
    if not re.fullmatch("[a-z][a-z0-9_]*", name) or name in _TAKEN[kind]:
        raise LetdglError(
            f"{name!r} cannot name a {kind}. Take a new name of lower-case letters, digits and _."
        )

    def register(code: Code) -> Code:
        source = source_of(traceback.extract_stack(limit=2)[0].filename, getattr(code, "__name__", ""))
        digest = source and hashlib.sha256(source.encode()).hexdigest()[:16]
        REGISTERED[kind, name] = Plugin(code, str(version), digest, *more)
        return code

    return register


@cache
def _load_entry_points() -> None:
    from importlib.metadata import entry_points

    given = dict(REGISTERED)
    for entry_point in entry_points(group=ENTRY_POINTS):
        entry_point.load()
    REGISTERED.update(given)  # the user's own code wins over an installed package
