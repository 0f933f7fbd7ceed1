"""A training's curves, for TensorBoard. Its own writers put the machine's name into the file's."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

Record = Callable[[Mapping[str, float], int], None]
"""Takes each curve's value at a step."""


@contextmanager
def recording_curves(folder: Path, first_step: int) -> Iterator[Record]:
    """What an interrupted training recorded from `first_step` on is no longer shown."""
    folder.mkdir(exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time_ns()}").open("wb", buffering=0) as file:
        writer = RecordWriter(file)

        def write(**fields: Any) -> None:
            writer.write(Event(wall_time=time.time(), **fields).SerializeToString())

        def record(values: Mapping[str, float], step: int) -> None:
            points = [Summary.Value(tag=name, simple_value=value) for name, value in values.items()]
            write(step=step, summary=Summary(value=points))

        write(file_version="brain.Event:2")
        write(step=first_step, session_log=SessionLog(status=SessionLog.START))
        yield record
