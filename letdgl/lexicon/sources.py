"""What `--lexicon` can name: openhownet, sample, none, a JSONL file or the authors' sense_dict.json."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveInt, TypeAdapter, ValidationError

from letdgl.errors import LetdglError
from letdgl.lexicon.cleaning import cleaned, with_twins_joined
from letdgl.lexicon.hownet.openhownet import ensure_hownet_file, has_hownet_file
from letdgl.lexicon.lexicon import Entry, Lexicon
from letdgl.lexicon.lone_sememes import warn_of_lone_sememes
from letdgl.lexicon.vectors import read_vectors
from letdgl.limits import MAX_JSON_DOCUMENT_BYTES
from letdgl.storage.home import home
from letdgl.tables.formats.lines import read_lines
from letdgl.text.normalise import Normalise, fold

OPENHOWNET = "openhownet"
SAMPLE = "sample"
NONE = "none"
CLEANING = 2
"""Stored recipes may hold their files as they were read (0), or with twin sememes apart (1)."""
_SAMPLE_FILE = Path(__file__).with_name("sample_lexicon.jsonl")
_EXPECTED = (
    'Expected one JSON object a line, like {"word": "苹果", "senses": [["树", "水果"], ["电脑"]]}, '
    "or the LET authors' sense_dict.json."
)
_SENSE_DICT = TypeAdapter(dict[str, dict[str, list[PositiveInt]]])


class _Line(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_min_length=1)

    word: str
    senses: list[list[str]]


def load_lexicon(
    sources: Sequence[str],
    sememe_vectors: str | None = None,
    normalise: Normalise = fold,
    *,
    cleaning: int = CLEANING,
) -> Lexicon:
    """Joins the senses of all sources. The vectors only name the indices of a sense_dict.json."""
    names = read_vectors(Path(sememe_vectors)).names if sememe_vectors else None
    # Users' files come first, so that a typing mistake is told before a long download.
    ordered = sorted(sources, key=lambda source: source == OPENHOWNET)
    read = (_entries(source, names) for source in ordered)
    parts = [list(cleaned(each, normalise) if cleaning >= 1 else each) for each in read]
    entries = list(chain.from_iterable(parts))
    if cleaning >= 2:
        entries = with_twins_joined(entries)
        joined = iter(entries)
        warn_of_lone_sememes(
            {source: list(islice(joined, len(part))) for source, part in zip(ordered, parts, strict=True)}
        )
    return Lexicon.of(entries, normalise)


def fetched_lexicon() -> str:
    """Names HowNet if it has been fetched, and otherwise the empty lexicon."""
    return OPENHOWNET if has_hownet_file(home()) else NONE


def _entries(source: str, names: list[str] | None) -> Iterator[Entry]:
    if source == NONE:
        return iter(())
    if source == OPENHOWNET:
        return _jsonl_entries(ensure_hownet_file(home()))
    path = _SAMPLE_FILE if source == SAMPLE else Path(source).expanduser()
    if not path.is_file():
        raise LetdglError(
            f"There is no lexicon {source}. --lexicon takes {OPENHOWNET}, {SAMPLE}, {NONE} or a file."
        )
    if path.suffix.lower() == ".json" and (sense_dict := _read_sense_dict(path)) is not None:
        return _sense_dict_entries(path, sense_dict, names)
    return _jsonl_entries(path)


def _jsonl_entries(path: Path) -> Iterator[Entry]:
    is_empty = True
    for number, line in read_lines(path):
        if line.strip():
            try:
                entry = _Line.model_validate_json(line)
            except ValidationError as error:
                raise LetdglError(f"{path}, line {number}: not a lexicon entry. {_EXPECTED}") from error
            is_empty = False
            yield entry.word, entry.senses
    if is_empty:
        raise LetdglError(f"The lexicon {path} is empty. {_EXPECTED}")


def _read_sense_dict(path: Path) -> dict[str, Any] | None:
    """Gives None for a file that is not one object of objects, as people name JSONL .json too."""
    if path.stat().st_size > MAX_JSON_DOCUMENT_BYTES:
        raise LetdglError(f"The lexicon {path} is over {MAX_JSON_DOCUMENT_BYTES:,} bytes. Give it as .jsonl.")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) and content and "senses" not in content else None


def _sense_dict_entries(path: Path, content: dict[str, Any], names: list[str] | None) -> Iterator[Entry]:
    try:
        sense_dict = _SENSE_DICT.validate_python(content)
    except ValidationError as error:
        word = error.errors()[0]["loc"][0]
        raise LetdglError(f"{path}: the entry {word!r} is not a lexicon entry. {_EXPECTED}") from error
    if names is None:
        raise LetdglError(f"{path} gives sememes as rows of a vector file. Name it with --sememe-vectors.")
    for word, senses in sense_dict.items():
        if max(chain(*senses.values()), default=0) > len(names):
            raise LetdglError(
                f"{path}: {word!r} names a row past the {len(names)} of the vector file. "
                "Give --sememe-vectors the file that belongs to this lexicon."
            )
        yield word, [[names[row - 1] for row in sense] for sense in senses.values()]
