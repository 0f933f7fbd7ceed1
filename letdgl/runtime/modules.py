"""A run as a torch module and back, for a training loop of one's own."""

import os
from pathlib import Path

from letdgl.errors import LetdglError
from letdgl.models.base import PairModel
from letdgl.models.registry import make_config, model_class
from letdgl.runtime.run import RUN_FORMAT, Run, save_as_finished
from letdgl.storage.folders import locked
from letdgl.storage.shared_runs import run_folder


def load_model(run: str | os.PathLike[str]) -> PairModel:
    """Loads a run's model as a torch module, on the CPU, in fp32 and in `eval` mode.

    Args:
        run: The run's folder, or ORG/NAME on Hugging Face's hub.
    """
    return Run(run_folder(run)).load_model()


def save_model(model: PairModel, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Saves a model as a run, which the commands and `Matcher.load` take. Its threshold is 0.5.

    Args:
        model: A `Let`, or a model of a registered subclass.
        folder: The run folder to write.
        overwrite: Whether to replace a run that is already there.
    """
    folder, config = Path(folder).expanduser(), model.config
    blank = model_class(config).blank(config, model.recipe, model.encoder.saved_config())
    if _structure(blank) != _structure(model):
        raise LetdglError(
            f"This model has other stages than {config.kind}, so its run could not be loaded. "
            "Replace them in a subclass of Let, and register that with @letdgl.model."
        )
    RUN_FORMAT.check_writable(folder)
    with locked(folder, wait=False):
        if RUN_FORMAT.holds(folder) and not overwrite:
            raise LetdglError(f"{folder} holds a run. Give another folder, or overwrite=True.")
        training = make_config({"model": {"kind": config.kind, "task": config.task}}).training
        save_as_finished(folder, model, training, is_trained=True)


def _structure(model: PairModel) -> object:
    stages = {name: type(each) for name, each in model.named_children()}
    return stages, {name: each.shape for name, each in model.state_dict().items()}
