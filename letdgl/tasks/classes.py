"""Each pair is of one named class, such as entailment, neutral or contradiction."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from letdgl.errors import LetdglError
from letdgl.tasks.base import Confusion, Label, Task
from letdgl.tasks.metrics import Figures, Resampled

if TYPE_CHECKING:
    from torch import Tensor


def class_key(name: str) -> str:
    """Names that differ only in case, in width or in closing punctuation are one class."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return plain.rstrip(".,;!。、 ") or plain


class Classes(Task):
    """Scores have a column for each class, and add up to 1."""

    metrics = ("accuracy", "macro_f1")

    name: Literal["classes"] = "classes"
    classes: tuple[str, ...] = ()

    def is_like(self, other: Task) -> bool:
        ours = list(map(str.casefold, self.classes))
        return isinstance(other, Classes) and ours == list(map(str.casefold, other.classes))

    def joined(self, others: Sequence[Self]) -> Self:
        names = {class_key(name): name for task in reversed([self, *others]) for name in task.classes}
        return type(self)(classes=tuple(sorted(names.values(), key=str.casefold)))

    def adopt(self, targets: np.ndarray, theirs: Self) -> np.ndarray:
        # A stored run may have two classes of one key, so the name as typed comes first.
        index = {class_key(name): at for at, name in enumerate(self.classes)}
        places = [
            self.classes.index(name) if name in self.classes else index.get(class_key(name))
            for name in theirs.classes
        ]
        if unknown := [name for name, place in zip(theirs.classes, places, strict=True) if place is None]:
            raise LetdglError(
                f"These pairs have the class {unknown[0]}, which the training pairs lack. "
                f"Theirs are {', '.join(self.classes)}."
            )
        return np.array(places, np.float32)[targets.astype(int)]

    def labels(self, targets: np.ndarray) -> np.ndarray:
        return targets.astype(np.int64)

    def as_written(self, target: float | None) -> Label:
        return None if target is None or np.isnan(target) else self.classes[int(target)]

    def label_names(self) -> list[str]:
        return list(self.classes)

    @property
    def n_outputs(self) -> int:
        return len(self.classes)

    def losses(self, logits: "Tensor", targets: "Tensor", positive_weight: float = 1.0) -> "Tensor":
        from torch.nn.functional import cross_entropy

        return cross_entropy(logits, targets.long(), reduction="none")

    def scores(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)).astype(np.float32)

    def watched(self, scores: np.ndarray, reference: np.ndarray) -> np.ndarray:
        return scores[..., reference.argmax()]

    def verdict(self, score: np.ndarray, threshold: float) -> dict[str, Any]:
        probabilities = dict(zip(self.classes, score.tolist(), strict=True))
        return {
            "score": float(score.max()),
            "prediction": self.classes[score.argmax()],
            "probabilities": probabilities,
        }

    def columns(self, scores: np.ndarray, threshold: float) -> dict[str, list[Any]]:
        best = {
            "score": scores.max(axis=1).tolist(),
            "prediction": [self.classes[at] for at in scores.argmax(axis=1)],
        }
        return best | {f"score_{name}": scores[:, at].tolist() for at, name in enumerate(self.classes)}

    def figures(self, labels: np.ndarray, scores: np.ndarray) -> Figures:
        from sklearn.metrics import f1_score

        macro_f1 = f1_score(labels, scores.argmax(axis=1), average="macro", zero_division=0)
        return {"accuracy": float(self.is_right(labels, scores).mean()), "macro_f1": float(macro_f1)}

    def resampled(self, labels: np.ndarray, scores: np.ndarray, metric: str) -> Resampled:
        decisions = scores.argmax(axis=1)

        def macro_f1(rows: np.ndarray) -> float:
            classes = np.concatenate([labels[rows], decisions[rows]])
            hits = np.bincount(classes, np.tile(labels[rows] == decisions[rows], 2))
            uses = np.bincount(classes)
            return (hits[uses > 0] / uses[uses > 0]).mean()

        return macro_f1

    def errors(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return 1 - scores[np.arange(len(labels)), labels]

    def is_right(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=1) == labels

    def mistakes(self, labels: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        is_wrong = ~self.is_right(labels, scores)
        return {f"missed {name}": is_wrong & (labels == at) for at, name in enumerate(self.classes)}

    def confusion(self, labels: np.ndarray, scores: np.ndarray) -> Confusion:
        size = self.n_outputs
        counts = np.bincount(size * labels + scores.argmax(axis=1), minlength=size**2).reshape(size, size)
        rows, kinds = list(map(self.describe, self.classes)), list(self.mistakes(labels, scores))
        return Confusion(rows, list(self.classes), counts.tolist(), kinds)
