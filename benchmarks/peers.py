"""python -m benchmarks.peers TRAIN DEV: sentence-transformers, trained on the encoder and epochs of ours."""

import tempfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer

from letdgl.config import read_settings
from letdgl.models.registry import make_config
from letdgl.runtime.devices import has_native_bf16
from letdgl.tables.pairs import Pair, read_pairs
from letdgl.tasks.metrics import best_threshold, figures

_TUNED = Path(__file__).parents[1] / "configs" / "aligned-tuned.toml"


def main(
    train: Annotated[Path, typer.Argument(exists=True)],
    dev: Annotated[Path, typer.Argument(exists=True)],
    test: Annotated[Path | None, typer.Option(exists=True, help="Judged at dev's threshold.")] = None,
    cross: Annotated[
        bool, typer.Option(help="Its CrossEncoder, and not its bi-encoder with CoSENT.")
    ] = False,
    learning_rate: Annotated[float | None, typer.Option(help="Default: that of our encoder.")] = None,
    seed: int = 0,
) -> None:
    import sentence_transformers as peer
    from datasets import Dataset
    from sentence_transformers.sentence_transformer.losses import CoSENTLoss

    config = make_config(read_settings(_TUNED))
    rows = Dataset.from_list(
        [{"a": p.a, "b": p.b, "label": float(p.label or 0)} for p in read_pairs(train).pairs]
    )
    model: Any
    with tempfile.TemporaryDirectory() as folder:
        settings: dict[str, Any] = {
            "output_dir": folder,
            "num_train_epochs": config.training.epochs,
            "per_device_train_batch_size": config.training.batch_size,
            "learning_rate": learning_rate or config.training.encoder_learning_rate,
            "warmup_steps": config.training.warmup_fraction,
            "bf16": has_native_bf16(torch.device("cpu")),
            "use_cpu": True,
            "seed": seed,
            "save_strategy": "no",
            "report_to": "none",
        }
        if cross:
            model = peer.CrossEncoder(config.model.encoder, num_labels=1, device="cpu")
            trainer: Any = peer.CrossEncoderTrainer(
                model, peer.CrossEncoderTrainingArguments(**settings), rows
            )
        else:
            model = peer.SentenceTransformer(config.model.encoder, device="cpu")
            arguments = peer.SentenceTransformerTrainingArguments(**settings)
            trainer = peer.SentenceTransformerTrainer(model, arguments, rows, loss=CoSENTLoss(model))
        # As in ours: the vocabulary's rows are most of the weights, and a step touches few of them.
        max(model.parameters(), key=torch.numel).requires_grad_(False)
        trainer.train()
    threshold = None
    for path in filter(None, (dev, test)):
        pairs = read_pairs(path).pairs
        labels = np.array([pair.label for pair in pairs])
        scores = model.predict([pair[:2] for pair in pairs]) if cross else _cosines(model, pairs)
        if threshold is None:
            threshold = best_threshold(labels, scores, "accuracy")
        accuracy, auc = np.mean((scores >= threshold) == labels), figures(labels, scores)["auc"]
        print(f"{path.name}: accuracy {accuracy:.2%} at dev's threshold, AUC {auc:.4f}", flush=True)


def _cosines(model: Any, pairs: list[Pair]) -> np.ndarray:
    a, b = (model.encode([pair[side] for pair in pairs], normalize_embeddings=True) for side in (0, 1))
    return (a * b).sum(axis=1)


typer.run(main)
