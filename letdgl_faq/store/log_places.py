"""Where an index's service keeps its messages, also after the index has moved."""

import json
import os
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sql
from platformdirs import user_data_path

from letdgl.errors import LetdglError
from letdgl.storage.files import compact_json, digest
from letdgl_faq.store.folder import INDEX_FORMAT
from letdgl_faq.store.message_log import Message, MessageLog
from letdgl_faq.store.migrations import read_manifest

LOG_VARIABLE = "LETDGL_MESSAGE_LOG"
OFF = "off"
_NOT_A_PLACE = f"The message log is a file, a postgresql://USER:PASSWORD@HOST/DATABASE URL, or {OFF}."


def open_log(index_folder: Path, url: str | None = None) -> MessageLog | None:
    """Opens the log at `url`, else at LETDGL_MESSAGE_LOG, else the index's own, unless it is off."""
    place = _named(url)
    if place.lower() == OFF:
        return None
    if "://" not in place:
        return MessageLog(Path(place).expanduser().absolute() if place else default_file(index_folder))
    try:
        parsed = sql.make_url(place)
    except (sql.exc.ArgumentError, ValueError):
        raise LetdglError(_NOT_A_PLACE) from None
    backend = parsed.get_backend_name()
    if backend == "sqlite" and parsed.database:
        return MessageLog(Path(parsed.database).absolute())
    if backend not in ("postgresql", "postgres"):
        raise LetdglError(_NOT_A_PLACE)
    return MessageLog(parsed.set(drivername="postgresql"))


def default_file(index_folder: Path) -> Path:
    """It lies outside the index, which may be read-only, and whose copies must not carry the messages."""
    folder = index_folder.resolve()
    by_path = _home() / f"{folder.name[:40]}-{digest(os.fsencode(folder))[:12]}.sqlite"
    earlier = (Path(each) for each in _remembered(folder) if Path(each).parent == _home())
    return next((each for each in (by_path, *earlier) if each.exists()), by_path)


def logged_messages(index_folder: Path, url: str | None = None) -> list[Message] | None:
    """Gives the messages that the index's service has logged, oldest first, or None if there are none."""
    if (log := open_log(index_folder, url)) is None:
        return None
    with closing(log):
        log.expire()  # since no service may be running
        return log.latest()[::-1] or None


def remember(index_folder: Path, messages: MessageLog) -> None:
    """Notes under the index's identity that it has used this log. A log's name holds no password."""
    line = compact_json([str(index_folder.resolve()), messages.name])
    with suppress(OSError):  # then `faq forget` finds only the default log, and names what it has deleted
        _home().mkdir(mode=0o700, parents=True, exist_ok=True)
        with _register(index_folder).open("a+b") as file:
            file.seek(0)
            file.write(b"" if line in file.read() else line + b"\n")


def logs_to_clear(index_folder: Path, url: str | None) -> list[MessageLog]:
    """Gives the log that is named, which must exist, and every other that the index has used."""
    if (named := open_log(index_folder, url)) is None:
        return []
    if not _named(url):
        return used_logs(index_folder)
    if not named.exists():
        raise LetdglError(f"There is no message log at {named.name}, so nothing was deleted.")
    return [named, *(each for each in used_logs(index_folder) if each.name != named.name)]


def used_logs(index_folder: Path) -> list[MessageLog]:
    places = dict.fromkeys((str(default_file(index_folder)), *_remembered(index_folder.resolve())))
    logs = (open_log(index_folder, place) for place in places)
    return [each for each in logs if each and (not each.file or each.file.exists())]


def _remembered(folder: Path) -> list[str]:
    """Gives the logs of this folder, and of those that the index has left. A copy's are its own."""
    register = _register(folder) if INDEX_FORMAT.holds(folder) else None
    return [
        name
        for file in _home().glob(register.name if register else "*.places")
        for where, name in map(json.loads, file.read_bytes().splitlines())
        if Path(where) == folder or (register and not _is_at(Path(where), register))
    ]


def _is_at(folder: Path, register: Path) -> bool:
    return INDEX_FORMAT.holds(folder) and _register(folder) == register


def _register(index_folder: Path) -> Path:
    return _home() / f"{digest(read_manifest(index_folder).identity.encode())[:32]}.places"


def _named(url: str | None) -> str:
    return (url or os.environ.get(LOG_VARIABLE, "")).strip()


def _home() -> Path:
    home = os.environ.get("LETDGL_HOME") or user_data_path("letdgl")
    return Path(home).expanduser().absolute() / "messages"
