"""Errors as clients are given them."""

from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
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
_HEADERS = {
    401: {"WWW-Authenticate": 'Bearer realm="letdgl"'},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
}


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        """The page words its errors by their `code` and `details`."""
        super().__init__(message)
        self.status, self.code, self.details = status, code, details
        self.kind = _TYPES.get(status, "Validation")
        self.message = message.encode(errors="backslashreplace").decode()

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        if isinstance(error, RequestValidationError):
            problem = error.errors()[0]
            field, limit = ".".join(map(str, problem["loc"])), problem.get("ctx", {}).get("max_length")
            if problem["type"] == "json_invalid" or isinstance(problem.get("input"), bytes):
                return cls(400, "invalid", "The body must be JSON, sent as `Content-Type: application/json`.")
            if problem["type"] == "too_long" and problem["ctx"]["field_type"] == "List":
                message = f"{field} has too many items: the limit is {limit:,}."
                return cls(413, "too_many", message, limit=limit)
            return cls(422, "invalid", f"{field}: {problem['msg']}.")
        if isinstance(error, HTTPException):
            return cls(error.status_code, "invalid", error.detail)
        return error if isinstance(error, Refusal) else cls(422, "refused", str(error))

    def response(self) -> JSONResponse:
        """TEI's clients read `error`, and Cohere's read `message`."""
        content = {"error": self.message, "error_type": self.kind, "message": self.message, "code": self.code}
        return JSONResponse(content | self.details, self.status, _HEADERS.get(self.status))


def overloaded() -> Refusal:
    return Refusal(429, "busy", "The queue is full. Try again shortly.")
