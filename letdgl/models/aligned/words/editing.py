"""Changing stretches of texts whose graphs are built. The other words stay, so it needs no segmenter."""

from collections.abc import Iterator, Sequence

from letdgl.graph.recipe import Recipe
from letdgl.text.editing import Edit
from letdgl.text.lattice import Lattice, SourcedSpan, cut_lattice
from letdgl.text.segmenters import CHARS, source_bit
from letdgl.text.tokenizer import visible_positions


def edited_text(text: str, edits: Sequence[Edit]) -> str:
    """The edits are in order and apart."""
    for start, end, word in reversed(edits):
        text = text[:start] + word + text[end:]
    return text


def edited_lattice(
    normalised: str, words: Sequence[SourcedSpan], edits: Sequence[Edit], recipe: Recipe
) -> Lattice:
    """The edits must leave a word. Each new one counts as a word of every segmenter."""
    text, template = edited_text(normalised, edits), recipe.tokenizer.template
    tokens = recipe.tokenizer.tokenize(text)
    everyone = recipe.bits_of(recipe.segmenters)
    spans = list(_moved(words, edits, len(normalised), everyone))
    covered = {position for start, end, _ in spans for position in range(start, end)}
    reach = max(covered) + 1
    if len(covered) < reach:  # a lone accent, say, may give a token now that its neighbour is gone
        bare = set(visible_positions(text, tokens)) - covered
        spans += [(position, position + 1, everyone) for position in bare if position < reach]
    if CHARS in recipe.segmenters:  # its words are the new tokens, as far as the old ones reached
        spans.append((0, reach, source_bit(CHARS)))
    keep = recipe.max_tokens - len(template.before) - len(template.after)
    return cut_lattice(text, text, tokens, spans, keep=keep, length=len(tokens))


def _moved(
    words: Sequence[SourcedSpan], edits: Sequence[Edit], length: int, everyone: int
) -> Iterator[SourcedSpan]:
    done = shift = 0
    for start, end, word in [*edits, Edit(length, length, "")]:
        for first, last, sources in words:
            if max(first, done) < min(last, start):
                yield max(first, done) + shift, min(last, start) + shift, sources
        if word:
            yield start + shift, start + shift + len(word), everyone
        done, shift = end, shift + len(word) - (end - start)
