"""Errors as clients are given them."""

from typing import Any

from starlette.responses import JSONResponse

_TYPES = {
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    409: "Conflict",
    429: "Overloaded",
    503: "Unavailable",
    507: "Unavailable",
}
# With Basic here, a browser would open its own dialog over the page's form.
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="letdgl"'}, 429: {"Retry-After": "1"}}
_OPENAI_PATHS = ("/v1/chat/completions", "/v1/models")
_DIFY_WRONG_KEY = 1002


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        """The page words its errors by their `code` and `details`."""
        super().__init__(message)
        self.status, self.code, self.details = status, code, details

    def response(self, path: str) -> JSONResponse:
        """TEI's clients read `error`, Cohere's `message`, and OpenAI's `error.message`."""
        status, message = self.status, str(self).encode(errors="backslashreplace").decode()
        kind = _TYPES.get(status, "Validation")
        content = {
            "error": message,
            "error_type": kind,
            "message": message,
            "code": self.code,
            **self.details,
        }
        if path in _OPENAI_PATHS:
            content["error"] = {"message": message, "type": kind, "code": self.code}
        if (path, status) == ("/retrieval", 401):  # Dify takes only 403 as a wrong key
            status, content = 403, content | {"error_code": _DIFY_WRONG_KEY, "error_msg": message}
        return JSONResponse(content, status, _HEADERS.get(status))


def overloaded() -> Refusal:
    return Refusal(429, "busy", "The queue is full. Try again shortly.")
