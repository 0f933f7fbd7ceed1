"""What `run.json` holds."""

from pydantic import BaseModel

from letdgl.runtime.migrations import StoredModel, StoredTraining
from letdgl.tables.corrections import CorrectionRow


class DataRecord(BaseModel):
    files: list[str]  # their names, without their folders. Dev has none if it was held out of train.
    pairs: int


class EpochRecord(BaseModel):
    epoch: int
    loss: float
    pairs_per_second: float
    dev: dict[str, float | None]


class RunIndex(BaseModel):
    model: StoredModel
    training: StoredTraining
    recipe_digest: str
    data_digest: str  # of the training and dev pairs, so that a run is not resumed on others
    identity: dict[str, str] = {}
    """A digest for each other part that it was made from. Formats 1 to 4 have none."""
    code: dict[str, str] = {}  # of its model, if that is a plug-in
    data: dict[str, DataRecord] = {}  # Under train and dev. Formats 1 to 3 have none.
    encoder_digest: str = ""  # Of encoder.json. Format 1 has none.
    finished: bool = False
    threshold: float = 0.5
    is_own_threshold: bool = False  # whether the user has replaced the one that dev chose
    best_epoch: int = 0  # 0 for the weights from before the first epoch
    fallback_dev: dict[str, float | None] = {}
    """The dev figures of those weights, where training could fall back on them."""
    starts_trained: bool = False  # whether those weights come from another run's epochs
    history: list[EpochRecord] = []
    corrections: list[CorrectionRow] = []  # Those that it was trained with. Formats 1 and 2 have none.

    @property
    def is_trained(self) -> bool:
        return self.starts_trained or self.best_epoch > 0

    @property
    def kept_dev(self) -> dict[str, float | None]:
        return self.history[self.best_epoch - 1].dev if self.best_epoch else self.fallback_dev
