"""The settings that all models share, with their defaults. A model adds its own in its folder."""

import tomllib
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SerializeAsAny,
    ValidationError,
    field_validator,
)

from letdgl.errors import LetdglError
from letdgl.tasks.kinds import StoredTask
from letdgl.tasks.match import MATCH

BILSTM = "bilstm"
DEFAULT_ENCODER = "google-bert/bert-base-chinese"

PRECISIONS = ("auto", "fp32", "bf16", "int8")

SEGMENTERS = ("jieba", "pkuseg", "thulac", "chars")
MAX_OWN_SEGMENTERS = 10  # a word has 15 bits for its sources
_ROBUST_NON_MATCHES, _ROBUST_MATCHES = 4 / 15, 2 / 15  # together, two for every five pairs of the corpus
Metric = Literal["accuracy", "f1", "auc", "average_precision", "macro_f1", "spearman", "pearson"]
Settings = Mapping[str, Mapping[str, Any]]
"""Values by section and key, as in a config file."""


def _whole_or_share(amount: float) -> float:
    if amount >= 1 and amount % 1:
        raise ValueError("it takes a whole number, or a share below 1")
    return int(amount) if amount >= 1 else amount


CountOrShare = Annotated[int | float, Field(ge=0), AfterValidator(_whole_or_share)]


def count_of(amount: float, total: int) -> int:
    """Reads a `CountOrShare`. A share is rounded down."""
    return int(amount if amount >= 1 else round(amount * total, 6))


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RecipeConfig(Section):
    """Where the parts of a recipe come from. The tokenizer is the encoder's."""

    segmenters: tuple[str, ...] = Field(default=("jieba", "pkuseg", "thulac"), min_length=1)
    lexicon: tuple[str, ...] = Field(default=("openhownet",), min_length=1)
    annotators: tuple[str, ...] = ()
    user_dict: str | None = None
    max_tokens: int = Field(default=128, ge=8, le=512)

    @field_validator("lexicon", mode="before")
    @classmethod
    def _allow_one_lexicon_and_paths(cls, value: Any) -> object:
        names = [value] if isinstance(value, str | PathLike) else value
        is_listed = isinstance(names, Sequence)
        return (
            [fspath(each) if isinstance(each, PathLike) else each for each in names] if is_listed else names
        )

    @field_validator("segmenters")
    @classmethod
    def _ignore_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        own = sorted(set(names) - set(SEGMENTERS))
        if len(own) > MAX_OWN_SEGMENTERS:
            raise ValueError(f"a recipe takes at most {MAX_OWN_SEGMENTERS} segmenters of your own")
        return (*(name for name in SEGMENTERS if name in names), *own)


class TrainingConfig(Section):
    epochs: int = Field(default=3, ge=1)
    batch_size: int = Field(default=32, ge=1)
    optimizer: Literal["adamw", "rmsprop"] = "adamw"
    learning_rate: float = Field(default=5e-4, gt=0)
    encoder_learning_rate: float = Field(default=3e-5, ge=0)
    weight_decay: float = Field(default=0.01, ge=0)
    warmup_fraction: float = Field(default=0.1, ge=0, le=1)
    max_gradient_norm: float = Field(default=1.0, gt=0)
    positive_weight: float = Field(default=1.0, gt=0)
    seed: int = Field(default=0, ge=0, lt=2**32)
    metric: Metric = "accuracy"
    patience: int = Field(default=2, ge=1)
    dev_fraction: float = Field(default=0.1, gt=0, lt=1)
    robust: bool = False
    """Mixes in counterfactual pairs, which are made from the training texts."""
    sample: CountOrShare | None = Field(default=None, gt=0)
    """Trains on only so many of the pairs, those that teach most."""
    near_pairs: CountOrShare = 0
    """Adds so many unlabelled pairs of training texts that are alike, for a teacher to score."""
    either_order: bool = False
    """Shows each pair in a random order, if the task is to tell matches."""

    def counterfactual_shares(self) -> tuple[float, float]:
        """Gives how many non-matches and matches are made, each as a share of the training pairs."""
        return (_ROBUST_NON_MATCHES, _ROBUST_MATCHES) if self.robust else (0, 0)


class ModelConfig(Section):
    """What every model is given. A subclass adds its own settings, and names the classes that take them."""

    model_class: ClassVar[str]
    """The model, named as `module:Class`. It is imported on first use, since torch takes seconds."""
    exported_class: ClassVar[str | None] = None
    """The form that scores without torch, if the model can be exported."""
    training_class: ClassVar[type[TrainingConfig]] = TrainingConfig
    initial_settings: ClassVar[frozenset[str]] = frozenset()
    """Those that only say where the weights start from, which saved weights then replace."""
    weightless_settings: ClassVar[frozenset[str]] = frozenset({"encoder_layers"})
    """Those that may change when training goes on from another run's weights."""

    kind: str
    task: StoredTask = MATCH
    encoder: str = Field(default=DEFAULT_ENCODER, min_length=1)
    encoder_layers: int | None = Field(default=None, ge=1)

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "use_cache":  # which Hugging Face's Trainer sets on any model's config
            super().__setattr__(name, value)

    @classmethod
    def encoder_defaults(cls, encoder: object) -> Settings:
        """Gives the settings that an encoder brings. The fields' own defaults stay, for stored runs."""
        return {}

    @classmethod
    def robust_defaults(cls, encoder: object) -> Settings:
        """Gives the settings that `--robust` brings."""
        return {}

    def training_defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Gives the training settings that follow from this model and from those that are `given`."""
        return {}

    def check_corrections(self) -> None:
        """Raises unless the model follows a user's corrections."""
        raise LetdglError(
            f"Corrections need the aligned model, and this one is {self.kind}. "
            "Make one with `letdgl init` or `letdgl train --model aligned`."
        )

    def ignored(self, recipe: RecipeConfig) -> dict[str, str]:
        """Gives the settings that the others leave without effect, each with the reason."""
        return {}


class Config(Section):
    recipe: RecipeConfig
    model: SerializeAsAny[ModelConfig]
    training: SerializeAsAny[TrainingConfig]

    @property
    def sememe_vectors(self) -> str | None:
        return getattr(self.model, "sememe_vectors", None)


AnySection = TypeVar("AnySection", bound=Section)


def check_precision(precision: str) -> str:
    if precision not in PRECISIONS:
        raise LetdglError(f"Unknown precision {precision!r}. Choose from {', '.join(PRECISIONS)}.")
    return precision


def shipped_folder() -> Path:
    """A wheel holds the configs inside the package, and a checkout beside it."""
    inside = Path(__file__).with_name("configs")
    return inside if inside.is_dir() else inside.parents[1] / "configs"


def shipped(path: Path, folder: str = "") -> Path:
    """Gives the user's file or, for a bare name that is none, the shipped file of that name."""
    if path.is_file() or path.suffix or path.parent not in (Path(), Path(folder)):
        return path
    files = {file.stem: file for file in sorted((shipped_folder() / folder).glob("*.toml"))}
    if path.name not in files:
        raise LetdglError(f"There is no file {path}. letdgl ships these, by name: {', '.join(files)}.")
    return files[path.name]


def read_settings(path: Path | None) -> Settings:
    """Gives the keys that a TOML config file, or a shipped config of that name, sets."""
    if path is None:
        return {}
    path = shipped(path)
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LetdglError(f"Cannot read the config {path}: {error.strerror}.") from error
    except ValueError as error:
        raise LetdglError(f"The config {path} is not TOML in UTF-8: {error}.") from error
    for name, section in settings.items():
        if name not in Config.model_fields or not isinstance(section, dict):
            raise LetdglError(
                f"Bad setting in {path}: {name}: unknown key; the sections are recipe, model and training."
            )
    return settings


def validated(schema: type[AnySection], name: str, values: Mapping[str, Any]) -> AnySection:
    """Gives the section `name` of a config. A value of None leaves its key unset."""
    try:
        return schema.model_validate({key: value for key, value in values.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        where = [name, *(part for part in problem["loc"] if isinstance(part, str))]
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = f"unknown key; the keys here are {', '.join(schema.model_fields)}"
        elif not isinstance(problem["input"], dict):
            reason += f", not {problem['input']!r}"
        raise LetdglError(f"Bad setting: {'.'.join(where)}: {reason}.") from error
