"""The messages that a service was asked, in SQLite or PostgreSQL. Reading them needs no model."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sql

from letdgl.errors import LetdglError, first_line
from letdgl_faq.limits import MAX_MESSAGES_READ
from letdgl_faq.results import HAND_OFF

FORMAT_VERSION = 1
DAY = 86_400
NONE_OF_THEM = ""
"""What a customer has picked who says that no suggestion fits."""
_SECONDS_TO_WAIT = 5
_SCHEMA_LOCK = 0x6C657464676C  # any number that all processes agree on

_schema = sql.MetaData()
_format = sql.Table("letdgl_format", _schema, sql.Column("version", sql.Integer, primary_key=True))
_messages = sql.Table(
    "letdgl_messages",
    _schema,
    sql.Column("id", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True),
    sql.Column("time", sql.BigInteger, nullable=False, index=True),
    sql.Column("expires", sql.BigInteger, nullable=False, index=True),
    sql.Column("text", sql.Text, nullable=False),
    sql.Column("verdict", sql.Text, nullable=False),
    sql.Column("nearest", sql.Text),
    sql.Column("score", sql.Double),
    sql.Column("picked", sql.Text),
)


class Message(NamedTuple):
    time: int  # in seconds since 1970, as `expires` is
    expires: int
    text: str
    verdict: str
    nearest: str | None = None  # the question of the best entry, whose `score` follows
    score: float | None = None
    picked: str | None = None  # the suggested question that the customer chose


class Pick(NamedTuple):
    time: int
    text: str
    question: str


class LogUnavailable(LetdglError):
    """The disk or the database has failed, perhaps only for now."""


class MessageLog:
    """Nothing is opened until it is used, and reading never makes a log."""

    def __init__(self, place: Path | sql.URL) -> None:
        if isinstance(place, Path):
            self.file: Path | None = place
            self.name = str(place)
            self._engine = sql.create_engine(
                sql.URL.create("sqlite", database=str(place)),
                connect_args={"timeout": _SECONDS_TO_WAIT},
                poolclass=sql.NullPool,  # so that a file that was deleted or replaced is noticed
            )
        else:
            self.file = None
            self.name = place._replace(password=None).difference_update_query(["password"]).render_as_string()
            self._engine = _postgresql_engine(place)

    def write(self, events: Sequence[Message | Pick]) -> None:
        """Writes all the events or none. With no events it only creates the log."""
        messages = [_storable(each)._asdict() for each in events if isinstance(each, Message)]
        with self._transaction() as connection:
            self._make(connection)
            if messages:
                connection.execute(_messages.insert(), messages)
            for pick in (_storable(each) for each in events if isinstance(each, Pick)):
                latest = sql.select(sql.func.max(_messages.c.id)).where(
                    _messages.c.time > pick.time - DAY,
                    _messages.c.text == pick.text,
                    _messages.c.verdict.in_(("suggest", HAND_OFF)),
                )
                is_latest = _messages.c.id == latest.scalar_subquery()
                connection.execute(_messages.update().where(is_latest).values(picked=pick.question))

    def latest(self, count: int = MAX_MESSAGES_READ, *, unanswered: bool = False) -> list[Message]:
        """Gives the messages that are kept, the latest first."""
        query = sql.select(*(_messages.c[name] for name in Message._fields)).where(_is_kept())
        if unanswered:
            query = query.where(_messages.c.verdict != "answer", _messages.c.nearest.is_not(None))
        return list(map(Message._make, self._execute(query.order_by(_messages.c.id.desc()).limit(count))))

    def daily_counts(self, seconds_east: int) -> list[dict[str, Any]]:
        """Counts each verdict and the picks by day, oldest first."""
        day = ((_messages.c.time + seconds_east) // DAY).label("day")
        days = sql.select(day, _messages).where(_is_kept()).subquery()
        verdicts = ("answer", "suggest", "none", HAND_OFF)
        counts = [sql.func.count().filter(days.c.verdict == verdict) for verdict in verdicts]
        picked = sql.func.count().filter(days.c.picked != NONE_OF_THEM)
        rows = self._execute(sql.select(days.c.day, *counts, picked).group_by(days.c.day).order_by("day"))
        dated = ((time.strftime("%F", time.gmtime(int(day) * DAY)), *counted) for day, *counted in rows)
        return [dict(zip(("day", *verdicts, "picked"), row, strict=True)) for row in dated]

    def expire(self, *, before: int = 0) -> None:
        """Deletes the messages whose time is up, and any that came `before` that time."""
        self._execute(_messages.delete().where(~_is_kept() | (_messages.c.time < before)))

    def clear(self) -> list[str]:
        """Gives the texts that it has deleted, with those that had expired."""
        texts = [text for (text,) in self._execute(sql.select(_messages.c.text))]
        self._execute(_messages.delete())
        return texts

    def exists(self) -> bool:
        return bool(self._execute(_format.select()))

    def close(self) -> None:
        self._engine.dispose()

    def _execute(self, statement: sql.Executable) -> Sequence[Any]:
        if self.file and not os.path.lexists(self.file):
            return []
        with self._transaction() as connection:
            if not self._is_made(connection):
                return []
            result = connection.execute(statement)
            return result.all() if result.returns_rows else []

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            if self.file and not self.file.exists():
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.file.touch(mode=0o600)  # SQLite gives its journal the same rights
            with self._engine.begin() as connection:
                if self.file:
                    connection.exec_driver_sql("PRAGMA secure_delete = ON")
                yield connection
        except (sql.exc.SQLAlchemyError, OSError) as error:
            # The driver's own error, as SQLAlchemy's quotes the messages that were being written.
            cause = first_line(getattr(error, "orig", error))
            raise LogUnavailable(f"The message log {self.name} cannot be used: {cause}.") from None

    def _make(self, connection: sql.Connection) -> None:
        if self._is_made(connection):
            return
        # Processes that start together must not both make the tables.
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if self.file else f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})"
        )
        if not self._is_made(connection):
            _schema.create_all(connection)
            connection.execute(_format.insert().values(version=FORMAT_VERSION))
            if self.file:
                self.file.chmod(0o600)  # it may have been made empty by someone else

    def _is_made(self, connection: sql.Connection) -> bool:
        if not sql.inspect(connection).has_table(_format.name):
            return False
        if (version := connection.scalar(sql.select(sql.func.max(_format.c.version)))) != FORMAT_VERSION:
            raise LetdglError(
                f"The message log {self.name} is of format {version}, and this letdgl reads format "
                f"{FORMAT_VERSION}. Upgrade letdgl."
            )
        return True


def _postgresql_engine(url: sql.URL) -> sql.Engine:
    # Without these, a database that has vanished from the network would be waited for without end.
    limits = {"connect_timeout": _SECONDS_TO_WAIT, "tcp_user_timeout": 2000 * _SECONDS_TO_WAIT}
    url = url.update_query_dict({name: str(value) for name, value in limits.items() if name not in url.query})
    try:
        return sql.create_engine(
            url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, client_encoding="utf8"
        )
    except ImportError as error:
        raise LetdglError("A log in PostgreSQL needs `pip install 'psycopg[binary]'`.") from error


def _is_kept() -> sql.ColumnElement[bool]:
    return _messages.c.expires > int(time.time())


def _storable(event: Any) -> Any:
    """PostgreSQL's text cannot hold a NUL."""
    return event._make(value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in event)
