"""Pairs and their lattices, packed for the explorer. `store.js` unpacks each part under its name."""

import base64
import gzip
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from letdgl.graph import schema
from letdgl.inspection.lattices import CachedLattices, read_lattices
from letdgl.inspection.survey import Survey
from letdgl.lexicon.lexicon import Lexicon
from letdgl.limits import MAX_PAGE_PAIRS, MAX_PAGE_WORDS
from letdgl.text.normalise import normalise
from letdgl.text.segmenters import USER, source_bits

# Whitespace, Latin letters, full-width forms and Chinese characters: all that is folded, besides case.
_FOLDED_RANGES = ((0x09, 0x250), (0x3000, 0xA000), (0xFF10, 0xFF5B))


class PairColumn(NamedTuple):
    title: str
    values: np.ndarray  # with an item for each pair of the cache


@dataclass(frozen=True)
class Additions:
    """What one kind of page adds to the explorer."""

    noun: str = "pair"
    opening: str = "#summary"  # the view that an address without one shows
    marks: Mapping[str, PairColumn] = field(default_factory=dict)
    order: PairColumn | None = None  # the least first, in the place of the input's order
    tag: Callable[[int], str] | None = None  # gives a note for the pair of that number
    differing: Mapping[str, list[int]] = field(default_factory=dict)  # the pairs that differ in these words
    explained: Mapping[int, Any] = field(default_factory=dict)


def held_rows(survey: Survey, rows: np.ndarray) -> np.ndarray:
    """Gives these pairs in rising order or, if a page cannot hold them, a random sample of them."""
    words_a_pair = max(survey.cache.manifest.summary.nodes.get(schema.WORD, 0), 1) / len(survey.cache)
    most = min(MAX_PAGE_PAIRS, int(MAX_PAGE_WORDS / words_a_pair))
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False) if len(rows) > most else rows)


def sources_in(survey: Survey) -> list[str]:
    recipe = survey.cache.recipe
    return [*recipe.segmenters, *[USER] * bool(recipe.user_terms)]


def pack(survey: Survey, rows: np.ndarray, additions: Additions) -> dict[str, tuple[str, str]]:
    """Gives each part's type and its bytes, gzipped and in base64. `rows` come from `held_rows`."""
    lattices = survey.lattices if len(rows) == len(survey.cache) else read_lattices(survey.cache, rows)
    marks = {
        **additions.marks,
        "conflicts": PairColumn("Conflicting labels", survey.conflict),
        "duplicates": PairColumn("Duplicates", survey.duplicate),
        **(_overlap_marks(survey) if survey.other else {}),
    }
    held = {name: PairColumn(title, values[rows]) for name, (title, values) in marks.items()}
    held["truncated"] = PairColumn("Truncated", lattices.truncated)
    first = additions.order
    orders = {
        **({"first": PairColumn(first.title, first.values[rows])} if first else {}),
        "number": PairColumn("In the input's order", rows),
        "disagreement": PairColumn("Most disputed first", -lattices.disagreement),
        "coverage": PairColumn("Least covered first", lattices.coverage),
        "length": PairColumn("Longest first", -lattices.length),
        "shared": PairColumn("Most shared characters first", -survey.shared_characters[rows]),
    }
    if "suspicion" in survey.added:
        orders["suspicion"] = PairColumn("Most doubted label first", -survey.added["suspicion"][rows])
    task, targets = survey.cache.task, np.array([survey.pairs[row].target for row in rows.tolist()], float)
    distinct, label = np.unique(targets, return_inverse=True)
    labels = list(map(task.as_written, distinct))
    parts = _lattice_parts(lattices, survey.cache.recipe.lexicon) | {
        "number": rows.astype(np.uint32),
        "label": label.astype(np.uint32),
        "labels": [("none" if each is None else str(each), task.describe(each)) for each in labels],
        "first_occurrence": survey.first_occurrence[rows].astype(np.uint32),
        "marks": {name: f"{title} ({values.sum():,})" for name, (title, values) in held.items()}
        | {"disputed": "The segmenters disagree"},
        "orders": {name: column.title for name, column in orders.items()},
        "default_order": next(iter(orders)),
        "folding": _folding(),
        "noun": additions.noun,
        "opening": additions.opening,
        "differing": additions.differing,
        "explained": additions.explained,
    }
    parts |= {f"mark:{name}": column.values.astype(np.uint8) for name, column in held.items()}
    parts |= {
        f"order:{name}": each.values.astype(np.float32) for name, each in orders.items() if name != "number"
    }
    if survey.other:
        parts["other_cache"] = str(survey.other.folder)
        parts["overlaps"] = {
            row: {
                "pair": int(survey.overlap_with[row]),
                "texts": survey.other_pairs[survey.overlap_with[row]][:2],
                "label": survey.overlap_label[row],
                "described": survey.other.task.describe(survey.overlap_label[row]),
            }
            for row in rows[survey.overlap[rows]].tolist()
        }
    if "reason" in survey.added:
        doubts = zip(
            rows.tolist(), survey.added["suggested"][rows], survey.added["reason"][rows], strict=True
        )
        parts["reasons"] = {
            row: f"The judge suggests {label}. {reason}" for row, label, reason in doubts if reason
        }
    if additions.tag:
        parts["tags"] = list(map(additions.tag, rows.tolist()))
    return {name: _packed(part) for name, part in parts.items()}


def _overlap_marks(survey: Survey) -> dict[str, PairColumn]:
    own = (survey.cache.task.as_written(pair.target) for pair in survey.pairs)
    differs = [
        None not in labels and labels[0] != labels[1]
        for labels in zip(own, survey.overlap_label, strict=True)
    ]
    return {
        "overlap": PairColumn("Also in the other cache", survey.overlap),
        "contradicted": PairColumn("Another label in the other cache", np.array(differs)),
    }


def _lattice_parts(lattices: CachedLattices, lexicon: Lexicon) -> dict[str, Any]:
    used = dict.fromkeys(sense for _, senses in lattices.vocabulary for sense in senses)
    place = {sense: at for at, sense in enumerate(used)}
    return {
        "texts": lattices.texts,
        "vocabulary": [(word, [place[sense] for sense in senses]) for word, senses in lattices.vocabulary],
        "senses": [lexicon.sememe_sets[sense] for sense in used],
        "sememes": lexicon.sememes,
        "segmenters": lattices.recipe.rival_segmenters,
        "source_bits": source_bits(lattices.recipe.segmenters),
        "annotators": {name: each.model_dump() for name, each in lattices.recipe.annotators.items()},
        **{f"annotation:{name}": values.astype(np.float32) for name, values in lattices.features.items()},
        **{f"annotation:{name}": ends.T.astype(np.uint32) for name, ends in lattices.edges.items()},
        "members": lattices.members.astype(np.uint32),
        "n_nodes": lattices.n_nodes.astype(np.uint32),
        "n_words": lattices.n_words.astype(np.uint16),
        "n_tokens": lattices.n_tokens.astype(np.uint16),
        "is_cut": lattices.is_cut.astype(np.uint8),
        "word": lattices.word.astype(np.uint32),
        "sources": lattices.sources.astype(np.uint16),
        "start": lattices.start.astype(np.uint16),
        # Differences are nearly always the same few numbers, and so compress well. A gap of 0 is no edge.
        "length": (lattices.end - lattices.start).astype(np.uint16),
        "gap": (lattices.next_start - lattices.end + 1).clip(min=0).astype(np.uint16),
    }


def _folding() -> dict[str, str]:
    """Gives what `--find` reads each character as, so that the page finds either script too."""
    letters = [chr(code) for ends in _FOLDED_RANGES for code in range(*ends)]
    folded = normalise(" ".join(letters))[::2]
    return {letter: other for letter, other in zip(letters, folded, strict=True) if letter.lower() != other}


def _packed(part: Any) -> tuple[str, str]:
    if isinstance(part, np.ndarray):
        kind, content = part.dtype.name, part.tobytes()
    else:
        kind, content = "json", json.dumps(part, ensure_ascii=False).encode(errors="backslashreplace")
    return kind, base64.b64encode(gzip.compress(content, compresslevel=5, mtime=0)).decode()
