"""A run's model card: the README.md that Hugging Face's hub shows."""

import json
import logging
import re
from pathlib import Path

from letdgl.config import BILSTM
from letdgl.graph.recipe import Recipe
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
    model, task = index.model, index.model.task
    is_public = HUB_NAME.fullmatch(model.encoder) and not Path(model.encoder).exists()
    encoder = (
        "a BiLSTM"
        if model.encoder == BILSTM
        else _code(model.encoder if is_public else Path(model.encoder).name)
    )
    metadata = "language: zh\npipeline_tag: text-classification\ntags: [letdgl, dgl, hownet]\n"
    settings = {
        "task": task.model_dump(),
        **index.training.model_dump(include={"epochs", "batch_size", "seed"}),
    }
    figures = {name: f"{value:.4f}" for name, value in index.kept_dev.items() if value is not None}
    figures |= {"threshold": f"{index.threshold:.4f}"} if figures and task.tells_matches else {}
    data = {
        split: f"{each.pairs:,} pairs, from {', '.join(map(_code, each.files)) or 'a part of train'}"
        for split, each in index.data.items()
    }
    plugged = [name for name in recipe.segmenters if name not in (*_SEGMENTER_TERMS, "chars")] + list(
        recipe.annotators
    )
    plugged += [model.kind] * hasattr(model, "version")
    return [
        _OPENING + metadata + (f"base_model: {model.encoder}\n" if is_public else "") + "---",
        "# A letdgl model for pairs of short Chinese texts",
        f"This is letdgl's model {_code(model.kind)} on {encoder}. letdgl implements "
        "[LET](https://arxiv.org/abs/2102.12671) (Lyu, Chen, Zhu and Yu, AAAI 2021).",
        '```python\nfrom letdgl import Matcher\n\nMatcher.load("ORG/NAME").predict(["退款", "退钱"])\n```',
        *[f"It needs the code of these plug-ins, which it does not hold: {', '.join(map(_code, plugged))}."]
        * bool(plugged),
        "## Data",
        _table(data | {"settings": _code(json.dumps(settings, ensure_ascii=False))})
        if data
        else "`letdgl train` did not train it.",
        "## Figures",
        "These are on dev, which also chose the epoch, so they flatter it a little.\n\n" + _table(figures)
        if figures
        else "None was measured.",
        "## Recipe",
        _table({part: _code(value) for part, value in recipe.describe().items()}),
        "## Terms",
        "\n".join(f"- {line}" for line in _terms(index, recipe)),
    ]


def _terms(index: RunIndex, recipe: Recipe) -> list[str]:
    return [
        "letdgl is MIT. The weights are bound by the terms of the training pairs and of the encoder.",
        *["It holds its whole lexicon. Senses from HowNet (Dong and Dong) are under HowNet's terms."]
        * bool(recipe.lexicon.words),
        *["It holds its author's own terms and corrections, as text."]
        * bool(recipe.user_terms or index.corrections),
        *(terms for name, terms in _SEGMENTER_TERMS.items() if name in recipe.segmenters),
    ]


def _table(rows: dict[str, str]) -> str:
    return "\n".join(["| | |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())])


def _code(text: str) -> str:
    """Names come from users, and must stay text in Markdown and in a table."""
    return "`" + re.sub(r"[`\s]", " ", text).replace("|", r"\|") + "`"
