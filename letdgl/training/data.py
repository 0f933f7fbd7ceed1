"""The pairs that a training learns from and is judged on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import torch

from letdgl.cache.building import DEFAULT_PARENT, build_cache
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.cache.inputs import PairReader, open_data
from letdgl.config import Config, count_of
from letdgl.errors import LetdglError
from letdgl.graph.assembly import Assembler
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.corrections import Corrections
from letdgl.runtime.saved import load_scorer, open_saved, saved_digest
from letdgl.storage.files import digest
from letdgl.tasks.base import Task
from letdgl.training.counterfactuals.mixing import counterfactual_corpus
from letdgl.training.sample import sampled
from letdgl.training.teacher import near_corpus, taught

log = logging.getLogger(__name__)


class Data(NamedTuple):
    train: Corpus
    dev: Corpus
    task: Task
    digests: list[str]  # of the caches, and the number of training pairs
    has_sheet: bool  # whether dev was parted from an FAQ sheet


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Where a training's pairs and their targets come from, and where its models run."""

    train: Sequence[Path]
    dev: Path | None = None
    reader: PairReader = field(default_factory=PairReader)
    init_from: Path | None = None
    teacher: Path | None = None
    made_parent: Path = DEFAULT_PARENT  # holds the pairs and the scores that a training makes
    device: str = "auto"
    precision: str = "auto"


def open_pairs(job: Sources, config: Config, recipe: Recipe, *, is_resumed: bool) -> Data:
    """Gives the pairs as their files have them. This is quick once their caches are built."""
    train, dev, reader = job.train, job.dev, job.reader.for_task(config.model.task, "This training's")
    teacher = open_saved(job.teacher) if job.teacher else None
    training, encoder = config.training, config.model.encoder
    if training.near_pairs and not teacher:
        raise LetdglError("--near-pairs have no labels, so they need a --teacher.")

    def opened(data: Path, needs_labels: bool = True) -> Cache:
        return open_data(
            data, recipe, whose="this training's", encoder=encoder, reader=reader, needs_labels=needs_labels
        )

    files = [data for data in train if not dev and not data.is_dir()]
    how = recipe.tokenizer.has_token, training.dev_fraction, training.seed
    splits = {file: parts for file in files if (parts := reader.split(file, *how))}
    caches = [opened(data, needs_labels=not (teacher and dev)) for data in train if data not in splits]
    task: Task = config.model.task
    if teacher:
        for each in (task, teacher.index.model.task):
            each.require_matches("--teacher")
    labels = {cache.task.as_written(pair.target) for cache in caches for pair in cache.pairs()}
    if len(labels) < 2 and not (is_resumed or teacher or splits):
        raise LetdglError(
            f"Every training pair is labelled {labels.pop()}, so there is nothing to tell apart. "
            "Add pairs of the other kind or, if the wrong column was read, name the right one with --columns."
        )
    if caches and not is_resumed:
        own = caches[0].task.joined([cache.task for cache in caches])
        task = task.continued(own) if job.init_from else task.joined([own])
    train_pairs, dev_pairs = Corpus.of(caches, task), Corpus.of([])
    if dev:
        caches.append(opened(dev))
        dev_pairs = Corpus.of(caches[-1:], task)
    elif caches:
        train_pairs, dev_pairs = train_pairs.split(training.dev_fraction, training.seed)
        log.info("There is no --dev, so %d pairs are held out.", len(dev_pairs))
    for file, parts in splits.items():
        caches += [build_cache(pairs, recipe, name=file.stem, encoder=encoder) for pairs in parts]
        train_pairs, dev_pairs = train_pairs + Corpus.of(caches[-2:-1]), dev_pairs + Corpus.of(caches[-1:])
    if (
        training.metric in ("auc", "average_precision", "spearman", "pearson")
        and len(dev_pairs.distinct_labels()) < 2
    ):
        raise LetdglError(
            f"The dev pairs all have one label, so {training.metric} is not defined. Choose another --metric."
        )
    digests = [cache.manifest.input_digest for cache in caches] + [str(len(train_pairs))]
    return Data(train_pairs, dev_pairs, task, digests, has_sheet=bool(splits))


def data_digest(data: Data, job: Sources, corrections: Corrections) -> str:
    parts = [*data.digests, *["taught"] * bool(job.teacher), *(repr(row[:3]) for row in corrections.rows)]
    return digest(" ".join(parts).encode())


def as_trained_on(
    data: Data,
    job: Sources,
    config: Config,
    recipe: Recipe,
    corrections: Corrections,
    *,
    encoder: str,
    device: torch.device,
) -> tuple[Corpus, Corpus]:
    """Gives train and dev with the sample, the teacher's targets, the counterfactuals and the corrections.

    `encoder` identifies the encoder, which judges the counterfactuals.
    """
    training, parent, dev = config.training, job.made_parent, data.dev
    identity = repr((data.digests, None if job.dev else training.seed))
    train = sampled(data.train, data.task, training, parent=parent, identity=identity)
    if train is not data.train:
        identity += repr((training.sample, training.seed))
    labelled = train
    if count := count_of(training.near_pairs, len(train)):
        train += near_corpus(train, count, parent=parent, identity=identity)
    if job.teacher:
        load = partial(load_scorer, open_saved(job.teacher), device=job.device, precision=job.precision)
        train = taught(train, recipe, lru_cache(load), parent / f"teacher-{saved_digest(job.teacher)[:10]}")
    # One edit can turn a wording of an FAQ into one that is held out.
    held = (text for table in dev.tables() for text in table.graphs.texts) if data.has_sheet else ()
    train += counterfactual_corpus(
        labelled,
        config,
        recipe,
        device,
        parent=parent,
        identity=identity,
        judge=encoder,
        avoided=set(map(recipe.normalise, held)),
    )
    if not corrections:
        return train, dev
    corrected = Assembler(recipe, corrections).corrected
    return train.mapped(corrected), dev.mapped(corrected)
