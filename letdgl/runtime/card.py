"""A run's model card: the README.md that Hugging Face's hub shows."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from letdgl.config import SEGMENTERS, ModelConfig
from letdgl.graph.recipe import Recipe
from letdgl.models.registry import MODELS
from letdgl.runtime.run_index import RunIndex
from letdgl.storage.files import write_text
from letdgl.storage.shared_runs import HUB_NAME

log = logging.getLogger(__name__)
CARD = "README.md"
_OPENING = "---\nlibrary_name: letdgl\n"
_SEGMENTER_TERMS = {
    "jieba": "jieba is MIT.",
    "pkuseg": 'pkuseg\'s wheel has an MIT licence file, and a "proprietary" classifier.',
    "thulac": "THULAC's README asks commercial users for an agreement.",
}


def write_card(folder: Path, index: RunIndex, recipe: Recipe) -> None:
    if (folder / CARD).exists() and not _is_ours(folder / CARD):
        log.warning("%s is your own, so it stays, and no model card is written.", folder / CARD)
    else:
        write_text(folder / CARD, "\n\n".join(_sections(index, recipe)) + "\n")


def remove_card(folder: Path) -> None:
    if (folder / CARD).exists() and _is_ours(folder / CARD):
        (folder / CARD).unlink()


def _is_ours(card: Path) -> bool:
    return card.read_bytes().startswith(_OPENING.encode())


def _sections(index: RunIndex, recipe: Recipe) -> list[str]:
    parts = {part: _code(value) for part, value in recipe.describe().items()}
    return [
        *_introduction(index.model, recipe),
        f"## Data\n\n{_data(index)}",
        f"## Figures\n\n{_figures(index)}",
        f"## Recipe\n\n{_table(parts)}",
        "## Terms\n\n" + "\n".join(f"- {line}" for line in _terms(index, recipe)),
    ]


def _introduction(model: ModelConfig, recipe: Recipe) -> Iterator[str]:
    """An encoder in a folder is named without its path."""
    is_public = HUB_NAME.fullmatch(model.encoder) and not Path(model.encoder).exists()
    base_model = f"base_model: {model.encoder}\n" if is_public else ""
    yield f"{_OPENING}language: zh\npipeline_tag: text-classification\n{base_model}---"
    yield "# A letdgl model for pairs of short Chinese texts"
    encoder = _code(model.encoder if is_public else Path(model.encoder).name)
    yield (
        f"This is letdgl's model {_code(model.kind)}, on the encoder {encoder}. letdgl implements "
        "[LET](https://arxiv.org/abs/2102.12671) (Lyu, Chen, Zhu and Yu, AAAI 2021)."
    )
    yield '```python\nfrom letdgl import Matcher\n\nMatcher.load("ORG/NAME").predict(["退款", "退钱"])\n```'
    plugins = [name for name in recipe.segmenters if name not in SEGMENTERS]
    plugins += [*recipe.annotators, *([] if model.kind in MODELS else [model.kind])]
    if plugins:
        yield f"It needs the code of these plug-ins, and holds none: {', '.join(map(_code, plugins))}."


def _data(index: RunIndex) -> str:
    if not index.data:
        return "None is recorded."
    rows = {
        split: f"{each.pairs:,} pairs, from {', '.join(map(_code, each.files)) or 'a part of train'}"
        for split, each in index.data.items()
    }
    settings = index.model.task.model_dump() | index.training.model_dump(
        include={"epochs", "batch_size", "seed"}
    )
    settings["task"] = settings.pop("name")
    return _table(
        rows | {key: _code(json.dumps(value, ensure_ascii=False)) for key, value in settings.items()}
    )


def _figures(index: RunIndex) -> str:
    rows = {name: f"{value:.4f}" for name, value in index.kept_dev.items() if value is not None}
    if not rows:
        return "None was measured."
    if index.model.task.tells_matches:
        rows["the threshold chosen on dev"] = f"{index.threshold:.4f}"
    return f"These are on dev, which also chose the epoch, so they flatter it a little.\n\n{_table(rows)}"


def _terms(index: RunIndex, recipe: Recipe) -> Iterator[str]:
    yield "letdgl is MIT. The weights are bound by the terms of the training pairs and of the encoder."
    if recipe.lexicon.words:
        yield "It holds its whole lexicon. Senses from HowNet (Dong and Dong) are under HowNet's terms."
    if recipe.user_terms or index.corrections:
        yield "It holds its author's own terms and corrections, as text."
    yield from (terms for name, terms in _SEGMENTER_TERMS.items() if name in recipe.segmenters)


def _table(rows: dict[str, str]) -> str:
    return "\n".join(["| | |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())])


def _code(text: str) -> str:
    """Names come from users, and must stay text in Markdown and in a table."""
    return "`" + re.sub(r"[`\s]", " ", text).replace("|", r"\|") + "`"
