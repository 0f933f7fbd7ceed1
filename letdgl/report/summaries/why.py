"""An explanation in a few lines, for a list of mistakes."""

from typing import Any

from letdgl.models.explanation import Explanation
from letdgl.report.summaries.attention import decisive_senses
from letdgl.report.summaries.reasons import costliest
from letdgl.report.summaries.safe_text import clip
from letdgl.report.summaries.wording import signed

_LINES = 3
_TELLING_CHANGE = 0.02


def why(explanation: Explanation) -> list[str]:
    return {"costs": _by_costs, "attention": _by_senses}[explanation.shown_as](explanation)


def _by_costs(explanation: Any) -> list[str]:
    rows, _ = costliest(explanation)
    base, logit = signed(explanation.base, 2), signed(explanation.logit, 2)
    lines = [f"The texts as a whole give {base}, and the words bring that to {logit}."]
    for row in rows[:_LINES]:
        partner = "with no partner" if row.partner is None else f"against {clip(row.partner, 30)}"
        note = row.note and f" ({row.note})"
        lines.append(f"{clip(row.word.text, 30)} in {row.side}, {partner}, costs {row.word.cost:.2f}{note}.")
    return lines if rows else [*lines, "No word sets them apart."]


def _by_senses(explanation: Explanation) -> list[str]:
    senses = decisive_senses(explanation)
    if not senses:
        return ["No word has a sense, so the score rests on the characters and words alone."]
    return [
        f"Without the sense {{{','.join(sense.sememes)}}} of {clip(word, 30)} in {side}, "
        f"the score changes by {signed(sense.change)}."
        for side, word, sense in senses
        # A sense without which the verdict is even surer did not cause it.
        if abs(sense.change) >= _TELLING_CHANGE and (sense.change > 0) != explanation.is_match
    ][:_LINES] or ["No sense decided it."]
