"""Numbers and notes as every view words them."""

ATTENTION_CAVEAT = (
    "Attention is a hint and not a proof: it shows where the model looked, not what decided. "
    "The score changes are measured, by scoring the pair again without each sense."
)
FIGURE_NAMES = {
    "accuracy": "Accuracy",
    "f1": "F1",
    "macro_f1": "Macro F1",
    "precision": "Precision",
    "recall": "Recall",
    "auc": "AUC",
    "average_precision": "Average precision",
    "spearman": "Spearman",
    "pearson": "Pearson",
}
TRUNCATED = "The pair is too long, so the model reads only the part that is drawn."
DIFFERS_PAST_THE_CUT = "The texts differ only after that part, so a rule says no match, and not the model."


def truncation_note(differs_past_the_cut: bool | None) -> str:
    return f"{TRUNCATED} {DIFFERS_PAST_THE_CUT}" if differs_past_the_cut else TRUNCATED


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(fraction: float | None, decimals: int = 1) -> str:
    return "n/a" if fraction is None else f"{fraction:.{decimals}%}"


def share(part: int, whole: int) -> str:
    return percent(part / whole if whole else None)


def signed(number: float, decimals: int = 4) -> str:
    return f"{number:+z.{decimals}f}"
