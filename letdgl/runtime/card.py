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
from letdgl.storage.files import file_digest, write_bytes
from letdgl.storage.shared_runs import HUB_NAME

log = logging.getLogger(__name__)
CARD = "README.md"
Card = dict[str, list[str]]
"""The lines under each heading. The introduction's heading is empty."""
_METADATA = "---"
_LIBRARY = "library_name: letdgl"
_SEGMENTER_TERMS = {
    "jieba": "jieba is MIT.",
    "pkuseg": 'pkuseg\'s wheel has an MIT licence file, and a "proprietary" classifier.',
    "thulac": "THULAC's README asks commercial users for an agreement.",
}


def write_card(folder: Path, index: RunIndex, recipe: Recipe) -> None:
    """What the user has added to an earlier card stays, under the same headings."""
    if (folder / CARD).exists() and not is_our_card(folder):
        log.warning("%s is your own, so it stays, and no model card is written.", folder / CARD)
        return
    ours = _by_heading(_card(index, recipe))
    added = _additions(folder, ours) if is_our_card(folder) else {}
    _write(
        folder, {heading: _joined(ours.get(heading, []), added.get(heading, [])) for heading in ours | added}
    )


def clear_card(folder: Path, index: RunIndex, recipe: Recipe) -> None:
    """Leaves in the card of this run only what the user has added."""
    added = _additions(folder, _by_heading(_card(index, recipe)))
    if added:
        _write(folder, added)
    else:
        (folder / CARD).unlink()


def set_card_aside(folder: Path) -> Path:
    card = folder / CARD
    return card.rename(folder / f"README-{file_digest(card)[:8]}.md")


def is_our_card(folder: Path) -> bool:
    return (folder / CARD).is_file() and _LIBRARY in _read(folder).get(_METADATA, ())


def _read(folder: Path) -> Card:
    return _by_heading((folder / CARD).read_text("utf-8-sig", errors="surrogateescape"))


def _by_heading(text: str) -> Card:
    metadata = re.match(r"(?s)---\n(.*?)\n---\n", text)
    card: Card = {_METADATA: metadata[1].split("\n")} if metadata else {}
    _, *parts = re.split(r"(?m)^(## .*|\A)", text[metadata.end() if metadata else 0 :])
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        card.setdefault(heading, []).extend(body.strip("\n").split("\n"))
    return card


def _additions(folder: Path, ours: Card) -> Card:
    added = {}
    for heading, lines in _read(folder).items():
        known = {_LIBRARY, *filter(None, ours.get(heading, ()))}
        if text := "\n".join(line for line in lines if line not in known).strip("\n"):
            added[heading] = text.split("\n")
    return added


def _joined(ours: list[str], added: list[str]) -> list[str]:
    """A key of the metadata that the user has set wins, and a paragraph begins after an empty line."""
    if _LIBRARY in ours:
        keys = {line.partition(":")[0] for line in added}
        return [line for line in ours if line.partition(":")[0] not in keys] + added
    return ours + [""] * bool(ours and added and not added[0].startswith(("- ", "|"))) + added


def _write(folder: Path, card: Card) -> None:
    metadata = [_LIBRARY, *(line for line in card.get(_METADATA, ()) if line != _LIBRARY)]
    sections = [
        f"{heading}\n\n" + "\n".join(lines) for heading, lines in card.items() if heading != _METADATA
    ]
    text = "\n\n".join(["\n".join(["---", *metadata, "---"]), *(each.lstrip("\n") for each in sections)])
    write_bytes(folder / CARD, f"{text}\n".encode(errors="surrogateescape"))


def _card(index: RunIndex, recipe: Recipe) -> str:
    parts = {part: _code(value) for part, value in recipe.describe().items()}
    sections = [
        *_introduction(index.model, recipe),
        f"## Data\n\n{_data(index)}",
        f"## Figures\n\n{_figures(index)}",
        f"## Recipe\n\n{_table(parts)}",
        "## Terms\n\n" + "\n".join(f"- {line}" for line in _terms(index, recipe)),
    ]
    return "\n\n".join(sections) + "\n"


def _introduction(model: ModelConfig, recipe: Recipe) -> Iterator[str]:
    """An encoder in a folder is named without its path."""
    is_public = HUB_NAME.fullmatch(model.encoder) and not Path(model.encoder).exists()
    base_model = f"base_model: {model.encoder}\n" if is_public else ""
    yield f"---\n{_LIBRARY}\nlanguage: zh\npipeline_tag: text-classification\n{base_model}---"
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
        name = (
            "the threshold, which was set later" if index.is_own_threshold else "the threshold chosen on dev"
        )
        rows[name] = f"{index.threshold:.4f}"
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
