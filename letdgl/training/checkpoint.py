"""What `--resume` continues from."""

import zipfile
from pathlib import Path

import torch
from pydantic import BaseModel

from letdgl.errors import LetdglError, first_line
from letdgl.models.base import PairModel
from letdgl.runtime.run import CHECKPOINT
from letdgl.runtime.run_index import EpochRecord
from letdgl.storage.files import replacing


class Position(BaseModel):
    step: int = 0
    history: list[EpochRecord] = []
    best_epoch: int = 0
    threshold: float = 0.5
    fallback: list[float] = []
    """The dev scores of the model that is kept unless an epoch beats it, if there is one."""
    # Of the epoch under way.
    pairs: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0


def save_checkpoint(
    folder: Path, model: PairModel, optimizer: torch.optim.Optimizer, position: Position
) -> None:
    state = {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "position": position.model_dump(),
    }
    with replacing(folder / CHECKPOINT) as partial:
        try:
            torch.save(state, partial)
        except RuntimeError as error:
            raise OSError(f"is the disk full? ({first_line(error)[-80:]})") from error


def load_checkpoint(
    folder: Path, model: PairModel, optimizer: torch.optim.Optimizer | None = None
) -> Position:
    path = folder / CHECKPOINT
    try:
        # The archive has checksums, which torch does not read.
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                raise ValueError("a checksum does not match")
        state = torch.load(path, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        if optimizer:
            optimizer.load_state_dict(state["optimizer"])
        return Position.model_validate(state["position"])
    except Exception as error:  # the archive, the pickle and the weights each raise their own
        raise LetdglError(
            f"{path} is damaged, or is not a checkpoint of this run. Start again with --overwrite."
        ) from error
