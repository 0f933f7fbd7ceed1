"""Errors as clients are given them."""

from starlette.responses import JSONResponse

_TYPES = {401: "Unauthorized", 403: "Forbidden", 404: "NotFound", 429: "Overloaded"}


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def refusal_response(status: int, message: str) -> JSONResponse:
    """TEI's clients read `error`, and Cohere's read `message`."""
    message = message.encode(errors="backslashreplace").decode()
    headers = {401: {"WWW-Authenticate": 'Basic realm="letdgl", charset="UTF-8"'}, 429: {"Retry-After": "1"}}
    content = {"error": message, "error_type": _TYPES.get(status, "Validation"), "message": message}
    return JSONResponse(content, status, headers.get(status))
