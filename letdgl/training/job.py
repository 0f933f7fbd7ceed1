"""From the arguments of `train` to a finished run. Nothing in `out` changes until all of them are checked."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel

from letdgl.cache.folder import Cache
from letdgl.config import BILSTM, Config, Settings
from letdgl.errors import LetdglError
from letdgl.graph.recipe import Recipe
from letdgl.lexicon.cleaning import is_placeholder
from letdgl.lexicon.corrections import Corrections
from letdgl.models.base import PairModel
from letdgl.models.registry import UNTRAINED, make_config, model_class
from letdgl.runtime import run as runs
from letdgl.runtime.devices import Runtime
from letdgl.runtime.memory import limit_shape_caches
from letdgl.runtime.run import CHECKPOINT, RUN_FORMAT, WEIGHTS, Run
from letdgl.runtime.run_index import DataRecord, RunIndex
from letdgl.runtime.saved import load_corrections
from letdgl.runtime.sharing import without_paths
from letdgl.runtime.trained_pairs import record_trained_pairs
from letdgl.storage.encoders import shared_name
from letdgl.storage.files import remove_partial_files
from letdgl.storage.folders import locked
from letdgl.text.segmenters import unloading_segmenters
from letdgl.training.data import Sources, as_trained_on, data_digest, open_pairs
from letdgl.training.identity import ENCODER, Identity, changed_parts, identity_of, model_code
from letdgl.training.loop import Loop
from letdgl.training.world import join_world

log = logging.getLogger(__name__)

_FEW_DEV_PAIRS = 50
_FREE_ON_RESUME = frozenset({"learning_rate", "encoder_learning_rate", "max_gradient_norm"})
"""These are what mends a run that diverged."""


@dataclass(frozen=True, kw_only=True)
class Job(Sources):
    out: Path
    settings: Sequence[Settings] = ()  # what the user set: the config file, then the flags
    words: Path | None = None
    resume: bool = False
    overwrite: bool = False
    checkpoint_seconds: float = 600


def train(job: Job) -> RunIndex:
    if job.precision == "int8":
        raise LetdglError("int8 is for scoring. Train with --precision auto, fp32 or bf16.")
    RUN_FORMAT.check_writable(job.out)
    limit_shape_caches()
    runtime = Runtime.choose(job.device, job.precision)
    with (
        join_world(runtime.device) as world,
        locked(job.out, wait=False) if world.is_writer else nullcontext(),
    ):
        resumed = _run_to_resume(job)
        earlier = Run(job.init_from) if job.init_from and not resumed else None
        config, recipe = _config_and_recipe(job, resumed, earlier)
        _warn_of_placeholders(recipe)
        corrections = _corrections(job, config, recipe, resumed or earlier)
        identity = identity_of(config, corrections=corrections, teacher=job.teacher, init_from=job.init_from)
        if resumed:
            _require_same_parts(resumed, recipe, identity)
            identity = resumed.index.identity | identity
        with unloading_segmenters():
            data = open_pairs(job, config, recipe, is_resumed=resumed is not None)
            pairs_digest = data_digest(data, job, corrections)
            if resumed:
                _require_same_pairs(resumed, pairs_digest)
            if resumed and resumed.index.finished:
                log.info("%s is already finished.", job.out)
                return resumed.index
            encoder = identity.get(ENCODER, config.model.encoder)
            train_pairs, dev_pairs = as_trained_on(
                data, job, config, recipe, corrections, encoder=encoder, device=runtime.device
            )
        config = config.model_copy(update={"model": config.model.model_copy(update={"task": data.task})})
        _warn_of_few_dev_pairs(len(dev_pairs), config, earlier)

        model = runtime.place(_model(config, recipe, resumed, earlier))
        model.corrections = corrections
        records = {
            "train": DataRecord(files=[each.resolve().name for each in job.train], pairs=len(train_pairs)),
            "dev": DataRecord(files=[job.dev.resolve().name] if job.dev else [], pairs=len(dev_pairs)),
        }
        made_from = {"data": records, "identity": identity, "code": model_code(config)}
        index = runs.new_index(model, config.training, pairs_digest).model_copy(update=made_from)
        if resumed:
            index = resumed.index.model_copy(
                update={
                    "model": without_paths(resumed.index.model),
                    "training": index.training,
                    "corrections": index.corrections,
                }
            )
        elif earlier:
            index = index.model_copy(update={"starts_trained": earlier.index.is_trained})
        model.start_training(config.training)
        loop = Loop(
            model,
            index,
            folder=job.out,
            train=train_pairs,
            dev=dev_pairs,
            world=world,
            checkpoint_seconds=job.checkpoint_seconds,
        )
        if resumed:
            loop.resume()
        runtime.quicken_frozen_layers(model)
        world.wait_for_all()  # every rank has read the folder before it changes
        if world.is_writer and resumed:
            remove_partial_files(job.out)
        elif world.is_writer:
            runs.start_run(job.out, index, model)
            record_trained_pairs(
                job.out, data.train.pairs(), list(filter(None, (job.init_from, job.teacher)))
            )
        if not resumed:
            loop.start(earlier.index.threshold if earlier else index.threshold)
        return loop.run()


def initialise(out: Path, settings: Sequence[Settings], *, overwrite: bool) -> None:
    """`letdgl init`."""
    config = make_config(*settings, UNTRAINED)
    RUN_FORMAT.check_writable(out)
    with locked(out, wait=False):
        if not overwrite and any((out / name).exists() for name in (WEIGHTS, CHECKPOINT)):
            raise LetdglError(f"{out} holds a run. Give another --out, or replace it with --overwrite.")
        runs.save_untrained(out, config, Recipe.of(config))


def _run_to_resume(job: Job) -> Run | None:
    """Gives None when training starts at the first step, which must lose nothing unasked."""
    if job.resume and job.overwrite:
        raise LetdglError("Give --resume or --overwrite, not both.")
    if job.overwrite or not RUN_FORMAT.holds(job.out):
        return None
    run = Run(job.out)
    has_checkpoint = (job.out / CHECKPOINT).exists()
    # Weights from before the first epoch are made again in moments.
    has_weights = (job.out / WEIGHTS).exists() and bool(
        run.index.history or not model_class(run.index.model).works_untrained
    )
    if job.resume:
        if run.index.finished or has_checkpoint:
            return run
        if has_weights:
            raise LetdglError(
                f"{job.out} has weights but no checkpoint, so it cannot be resumed. Train on from "
                f"them with --init-from {job.out} and another --out, or replace it with --overwrite."
            )
        log.info("%s has no checkpoint yet, so it starts at the first step.", job.out)
    elif run.index.finished:
        raise LetdglError(
            f"{job.out} holds a finished run. Give another --out, or replace it with --overwrite."
        )
    elif has_checkpoint or has_weights:
        raise LetdglError(f"{job.out} holds an unfinished run. Add --resume, or replace it with --overwrite.")
    return None


def _config_and_recipe(job: Job, resumed: Run | None, earlier: Run | None) -> tuple[Config, Recipe]:
    """What the user did not set comes from the resumed run, the caches, or the earlier run."""
    cache = next((Cache(data) for data in (*job.train, job.dev) if data and data.is_dir()), None)
    run = resumed or earlier
    inherited: Settings = {}
    if resumed:
        inherited = resumed.index.model_dump(include={"model", "training"})
    elif earlier:
        inherited = earlier.index.model_dump(include={"model"})
    elif cache:
        inherited = {"model": {"encoder": cache.manifest.encoder, "task": cache.task.name}}
    settings = [*job.settings, {"model": {"task": job.reader.options.task}}]
    if run and cache and shared_name(cache.manifest.encoder) == run.index.model.encoder:
        settings.insert(0, {"model": {"encoder": cache.manifest.encoder}})  # the cache knows its folder
    config = make_config(*settings, inherited=inherited)
    if run and config.model.task.name == run.index.model.task.name:  # the name alone says no classes or scale
        config = make_config(*settings, {"model": {"task": run.index.model.task}}, inherited=inherited)
    model = config.model
    is_chosen = any(layer.get("model", {}).get("encoder") for layer in job.settings)
    if cache and not (run or is_chosen) and model.encoder != type(model).model_fields["encoder"].default:
        log.info("The encoder is the cache's, %s, and not this model's default.", model.encoder)
    if run:
        saved, model = without_paths(run.index.model), without_paths(model)
    if resumed:
        _require_same(saved, model, model.initial_settings, f"resume {job.out}")
        _require_same(resumed.index.training, config.training, _FREE_ON_RESUME, f"resume {job.out}")
    elif earlier:
        free = model.initial_settings | model.weightless_settings
        _require_same(saved, model, free, f"start from {earlier.folder}")
        if (theirs := earlier.index.training.metric) != config.training.metric:
            log.info(
                "%s was chosen by %s, and this run is by %s. --metric sets that.",
                earlier.folder,
                theirs,
                config.training.metric,
            )
    source = resumed or cache or earlier
    keeps_tokenizer = run is not None or (cache is not None and config.model.encoder == BILSTM)
    return config, Recipe.of(config, source.recipe if source else None, keeps_tokenizer=keeps_tokenizer)


def _require_same_parts(run: Run, recipe: Recipe, identity: Identity) -> None:
    changed = changed_parts(run.index.identity, identity)
    if recipe.digest != run.recipe.digest:
        changed.append(recipe.differences(run.recipe))
    if changed:
        raise _cannot_resume(run, " and ".join(changed))


def _require_same_pairs(run: Run, pairs_digest: str) -> None:
    if not run.index.data and any(run.index.training.counterfactual_shares()):
        # Formats 2 and 3 took the pairs that they made into the digest, and those are made otherwise now.
        log.warning("%s goes on with new counterfactuals, and its pairs cannot be checked.", run.folder)
    elif pairs_digest != run.index.data_digest:
        raise _cannot_resume(run, "pairs")


def _cannot_resume(run: Run, parts: str) -> LetdglError:
    return LetdglError(
        f"Cannot resume {run.folder}: its {parts} differed. Use another --out, or --overwrite."
    )


def _warn_of_few_dev_pairs(count: int, config: Config, earlier: Run | None) -> None:
    if count < _FEW_DEV_PAIRS and model_class(config.model).works_untrained:
        log.warning(
            "Only a gain on dev changes the model, and %d pairs can hardly show one; give more with --dev.",
            count,
        )
    elif count < _FEW_DEV_PAIRS and config.model.task.tells_matches:
        was = f" That of {earlier.folder}, {earlier.index.threshold:.3f}, is not kept." if earlier else ""
        log.warning("The threshold will rest on only %d dev pairs; give more with --dev.%s", count, was)


def _warn_of_placeholders(recipe: Recipe) -> None:
    characters = (word for word in recipe.lexicon.words if len(word) == 1)
    if any(is_placeholder(word, each) for word in characters for each in recipe.lexicon.senses(word)):
        log.warning(
            "This stored recipe holds HowNet's placeholder as a sense. A cache that is built anew has none."
        )


def _corrections(job: Job, config: Config, recipe: Recipe, run: Run | None) -> Corrections:
    if job.words:
        return load_corrections(job.words, config.model, recipe)
    return recipe.corrections(run.index.corrections if run else ())


def _require_same(saved: BaseModel, wanted: BaseModel, free: frozenset[str], action: str) -> None:
    changes = [
        f"{key} = {value!r}, not {getattr(wanted, key)!r}"
        for key, value in saved
        if key not in free and value != getattr(wanted, key, value)
    ]
    if changes:
        raise LetdglError(f"Cannot {action}: it has {'; '.join(changes)}. Leave that setting out.")


def _model(config: Config, recipe: Recipe, resumed: Run | None, earlier: Run | None) -> PairModel:
    torch.manual_seed(config.training.seed)
    if resumed:
        return resumed.blank_model()
    return (
        earlier.load_model().continued(config.model, recipe) if earlier else runs.fresh_model(config, recipe)
    )
