"""The settings of the aligned model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from letdgl.config import BILSTM, RecipeConfig, TrainingConfig
from letdgl.models.layers.config import GraphLayersConfig, Neighbours

DEFAULT_SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class AlignedTrainingConfig(TrainingConfig):
    epochs: int = Field(default=4, ge=1)
    batch_size: int = Field(default=64, ge=1)
    learning_rate: float = Field(default=2e-3, gt=0)
    encoder_learning_rate: float = Field(default=1.2e-4, ge=0)
    tune_encoder: bool = False
    near_misses: float = Field(default=0.12, ge=0, le=1)
    """How many counterfactual non-matches are added, as a share of the training pairs."""

    def counterfactual_shares(self) -> tuple[float, float]:
        non_matches, matches = super().counterfactual_shares()
        return max(non_matches, self.near_misses), matches


class AlignedConfig(GraphLayersConfig):
    model_class = "letdgl.models.aligned.model:Aligned"
    exported_class = "letdgl.models.aligned.exported:ExportedAligned"
    training_class = AlignedTrainingConfig
    initial_settings = frozenset({"sememe_vectors"})

    kind: Literal["aligned"] = "aligned"
    encoder: str = Field(default=DEFAULT_SENTENCE_ENCODER, min_length=1)
    sememe_vectors: str | None = None
    """Only for its names, by whose rows the authors' sense_dict.json gives sememes."""
    width: int = Field(default=64, ge=2, multiple_of=2)
    rounds: int = Field(default=1, ge=1)
    neighbours: Neighbours = "adjacent"
    word_knowledge: bool = True
    """Tells whether values, negations, courtesy, slips and a replaced word are known for what they are."""

    @model_validator(mode="after")
    def _encoder_and_task_fit(self) -> Self:
        self.task.require_matches("The aligned model")
        if self.encoder == BILSTM:
            raise ValueError(
                "bilstm is for the paper's model, and the aligned one needs a pretrained encoder"
            )
        return self

    def check_corrections(self) -> None:
        """It follows them."""

    def ignored(self, recipe: RecipeConfig) -> dict[str, str]:
        ignored = (
            {} if self.senses else dict.fromkeys(("neighbours", "rounds"), "only senses read the lattice")
        )
        if not any(source.lower().endswith(".json") for source in recipe.lexicon):
            ignored["sememe_vectors"] = "this model needs it only for --lexicon sense_dict.json"
        return ignored
