"""Keeping room for new clients while others hold connections and send nothing."""

import asyncio
import os
import time
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from letdgl.limits import MAX_CONNECTIONS

_MOST = min(MAX_CONNECTIONS, os.sysconf("SC_OPEN_MAX") // 2) if os.name == "posix" else MAX_CONNECTIONS // 2
BACKLOG = _MOST // 5
"""asyncio accepts so many at once before any is counted, and each takes a file."""


class Connection(H11Protocol):
    """Past the limit, a new one closes the longest silent of those that wait for their client."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.last_heard = time.monotonic()
        super().connection_made(transport)
        if len(self.connections) > _MOST:
            others: Any = self.connections - {self}
            waiting = [each for each in others if each.waits_for_its_client()]
            min(waiting, key=lambda each: each.last_heard, default=self).transport.abort()

    def data_received(self, data: bytes) -> None:
        self.last_heard = time.monotonic()
        super().data_received(data)

    def waits_for_its_client(self) -> bool:
        is_idle = self.cycle is None or self.cycle.response_complete or self.cycle.more_body
        return is_idle and not self.transport.is_closing()
