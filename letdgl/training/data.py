"""The pairs that a training learns from and is judged on."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from letdgl.cache.building import build_cache
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import open_data, split_sheet
from letdgl.config import Config
from letdgl.errors import LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.corrections import Corrections
from letdgl.models.registry import model_class
from letdgl.models.scorer import Scorer
from letdgl.storage.files import digest
from letdgl.tables.faq import is_faq_sheet
from letdgl.tables.formats.reading import ReadOptions
from letdgl.training.balancing import balanced_rows
from letdgl.training.teacher import taught

log = logging.getLogger(__name__)


class Data(NamedTuple):
    train: Corpus
    dev: Corpus
    digest: str
    balanced_rows: np.ndarray | None
    """Of `train`, for the balanced epoch. They hold no hard negatives."""


def load_data(
    train: Sequence[Path],
    dev: Path | None,
    *,
    config: Config,
    recipe: Recipe,
    options: ReadOptions,
    corrections: Corrections,
    teacher: Callable[[], Scorer] | None,
    is_resumed: bool,
) -> Data:
    training, encoder = config.training, config.model.encoder

    def opened(data: Path, needs_labels: bool = True) -> Cache:
        return open_data(
            data, recipe, whose="this training's", encoder=encoder, options=options, needs_labels=needs_labels
        )

    sheets = [data for data in train if not dev and not data.is_dir() and is_faq_sheet(data, options)]
    caches = [opened(data, needs_labels=not (teacher and dev)) for data in train if data not in sheets]
    positives = sum(cache.manifest.summary.positives for cache in caches)
    if positives in (0, sum(map(len, caches))) and not (is_resumed or teacher or sheets):
        raise LetdglError(
            f"Every training pair is labelled {int(positives > 0)}, so there is nothing to tell apart. "
            "Add pairs of the other kind or, if the wrong column was read, name the right one with --columns."
        )
    train_pairs, dev_pairs = Corpus.of(caches), Corpus.of([])
    if dev:
        caches.append(opened(dev))
        dev_pairs = Corpus.of(caches[-1:])
    elif caches:
        train_pairs, dev_pairs = train_pairs.split(training.dev_fraction, training.seed)
        log.info("No --dev: holding out %d pairs.", len(dev_pairs))
    for sheet in sheets:
        caches += split_sheet(
            sheet,
            recipe,
            fraction=training.dev_fraction,
            seed=training.seed,
            encoder=encoder,
            options=options,
        )
        train_pairs, dev_pairs = train_pairs + Corpus.of(caches[-2:-1]), dev_pairs + Corpus.of(caches[-1:])
    if training.metric in ("auc", "average_precision") and len(dev_pairs.distinct_labels()) < 2:
        raise LetdglError(
            f"The dev pairs all have one label, so no {training.metric}. Choose another --metric."
        )

    if teacher:
        train_pairs = taught(train_pairs, recipe, teacher())
    balanced = balanced_rows(train_pairs, dev_pairs, training.seed) if training.balanced_epoch else None
    made = model_class(config.model).hard_negatives(train_pairs, recipe, training)
    if sheets:  # one edit can turn a wording into one that is held out
        held = {
            recipe.normalise(text)
            for table in dev_pairs.tables()
            for text in table.graphs.texts[table.members].flat
        }
        made = [pair for pair in made if pair.b not in held]
    if made:
        caches.append(build_cache(made, recipe, name="hard-negatives", encoder=encoder))
        log.info("Adding %d hard negatives, made from the training texts: %s", len(made), caches[-1].folder)
        train_pairs += Corpus.of(caches[-1:])
    identity = [cache.manifest.input_digest for cache in caches] + [str(len(train_pairs))]
    identity += ["taught"] if teacher else []
    if corrections:
        corrected = Assembler(recipe, corrections).corrected
        train_pairs, dev_pairs = train_pairs.mapped(corrected), dev_pairs.mapped(corrected)
        identity += [repr(row[:3]) for row in corrections.rows]
    return Data(train_pairs, dev_pairs, digest(" ".join(identity).encode()), balanced)
