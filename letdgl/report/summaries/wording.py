"""Numbers and notes as every view words them."""

ATTENTION_CAVEAT = (
    "Attention is a hint and not a proof: it shows where the model looked, not what decided. "
    "The score changes are measured, by scoring the pair again without each sense."
)
TRUNCATED = "The pair is too long, so the model reads only the part that is drawn."


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(fraction: float | None, decimals: int = 1) -> str:
    return "n/a" if fraction is None else f"{fraction:.{decimals}%}"


def share(part: int, whole: int) -> str:
    return percent(part / whole if whole else None)


def signed(number: float, decimals: int = 4) -> str:
    return f"{number:+z.{decimals}f}"


def label_name(label: int | None) -> str:
    return "no label" if label is None else ("label 0 (different)", "label 1 (same)")[label]
