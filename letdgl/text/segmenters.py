"""jieba, pkuseg and thulac behind one signature. Each stays loaded until it is unloaded on purpose."""

import gc
import importlib.util
import io
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from letdgl import plugins
from letdgl.errors import LetdglError, first_line
from letdgl.storage.files import digest, file_digest
from letdgl.storage.home import home
from letdgl.text import pkuseg_model
from letdgl.text.vocabulary import Vocabulary, WordTable

Cut = Callable[[str], list[str]]
OwnCut = Callable[[str], Iterable[str] | Iterable[tuple[int, int]]]

CHARS = "chars"
USER = "user"
SOURCES = ("jieba", "pkuseg", "thulac", CHARS, USER)
"""Caches store a word's sources as bits in this order. A recipe's own segmenters follow, by name."""

_PACKAGES = {"jieba": "jieba", "pkuseg": "spacy_pkuseg", "thulac": "thulac"}
_PACKAGED_MODELS = {
    "jieba": ("dict.txt",),
    "pkuseg": ("dicts/default.pkl",),
    "thulac": ("models/cws_model.bin", "models/cws_dat.bin"),
}


def source_bit(name: str) -> int:
    return 1 << SOURCES.index(name)


def source_bits(segmenters: Iterable[str] = ()) -> dict[str, int]:
    """Gives the bit of each source that a recipe of these segmenters may have."""
    return {name: 1 << at for at, name in enumerate([*SOURCES, *sorted(set(segmenters) - set(SOURCES))])}


def source_names(bits: int, segmenters: Iterable[str] = ()) -> list[str]:
    return [name for name, bit in source_bits(segmenters).items() if bits & bit]


def segmenter_version(name: str) -> str:
    return (
        model_digest(name) if name in SOURCES and name != USER else plugins.require("segmenter", name).version
    )


@cache
def model_digest(name: str) -> str:
    """Identifies what the installed segmenter would do, without loading it."""
    if name == CHARS:
        return ""
    spec = importlib.util.find_spec(_PACKAGES[name])
    if spec is None or spec.origin is None:
        raise _unusable(name, "it is not installed")
    try:
        digests = [file_digest(Path(spec.origin).parent / file) for file in _PACKAGED_MODELS[name]]
    except OSError as error:
        raise _unusable(name, first_line(error)) from error
    if name == "pkuseg":
        digests += pkuseg_model.FILE_DIGESTS.values()
    return digest("".join(digests).encode())


@cache
def load_segmenter(name: str) -> Cut:
    if name == "pkuseg":
        loader: Callable[[], Cut] = partial(_load_pkuseg, pkuseg_model.ensure_pkuseg_model(home()))
    else:
        loader = {"jieba": _load_jieba, "thulac": _load_thulac}[name]
    try:
        # These libraries chatter as they load, and their source trips newer Pythons' warnings.
        chatter = io.StringIO()
        with redirect_stdout(chatter), redirect_stderr(chatter), warnings.catch_warnings(action="ignore"):
            return loader()
    except ImportError as error:
        raise _unusable(name, first_line(error)) from error


@contextmanager
def unloading_segmenters() -> Iterator[None]:
    """Gives their memory back afterwards, unless the process had some in use before."""
    had_some = load_segmenter.cache_info().currsize > 0
    yield
    if not had_some:
        load_segmenter.cache_clear()
        gc.collect()


def _unusable(name: str, cause: str) -> LetdglError:
    return LetdglError(
        f"Cannot load the segmenter {name}: {cause}. Run `pip install --force-reinstall "
        f"{_PACKAGES[name]}`, or leave it out of --segmenters."
    )


def _load_jieba() -> Cut:
    import jieba

    def read() -> WordTable:
        with io.TextIOWrapper(jieba.Tokenizer().get_dict_file(), encoding="utf-8") as dictionary:
            words, counts = zip(*(line.split(" ")[:2] for line in dictionary), strict=True)
        numbers = np.array(counts, np.int32)
        notes = {"total": int(numbers.sum()), "longest": max(map(len, words))}
        return WordTable({word: row for row, word in enumerate(words)}, numbers, notes)

    known = Vocabulary(f"jieba-{model_digest('jieba')}", read)
    longest = known.notes["longest"]

    def count(word: str) -> int | None:
        return None if (id_ := known.words.get(word)) is None else known.values.item(id_)

    class Mapped(jieba.Tokenizer):
        def get_DAG(self, text: str) -> dict[int, list[int]]:
            return {
                start: [start + len(word) - 1 for word in known.words.prefixes(text[start : start + longest])]
                or [start]
                for start in range(len(text))
            }

    # `initialize` would trust a jieba.cache in the shared temp folder, whichever dictionary made it.
    tokenizer = Mapped()
    tokenizer.FREQ, tokenizer.total = SimpleNamespace(get=count), known.notes["total"]
    tokenizer.initialized = True
    return tokenizer.lcut


def _load_pkuseg(model: Path) -> Cut:
    import spacy_pkuseg

    return spacy_pkuseg.pkuseg(model_name=str(model)).cut


def _load_thulac() -> Cut:
    import thulac

    model = thulac.thulac(seg_only=True)
    one_at_a_time = threading.Lock()  # its decoder keeps state between calls

    def cut(text: str) -> list[str]:
        with one_at_a_time:
            return [word for word, _ in model.cut(text)]

    return cut
