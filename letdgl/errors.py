"""The errors that users are shown."""


class LetdglError(Exception):
    """Raised for a fault that the user can mend. The message names the cause and the remedy."""


class ConversionError(LetdglError):
    """A model that cannot be converted to ONNX, and so runs only in torch."""


class NoExplanation(LetdglError):
    """A model that scores, and cannot say why."""


def first_line(error: BaseException) -> str:
    """Gives a library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def cause_of(error: BaseException) -> str:
    """Gives the first of a chain of errors, such as "Connection refused", which HTTP libraries bury."""
    while (earlier := error.__cause__ or error.__context__) is not None:
        error = earlier
    return (getattr(error, "strerror", None) or first_line(error))[:200].rstrip(".")
