"""Opening an audit file without harming one that is foreign, damaged or newer."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from audit.errors import AuditError

APPLICATION_ID = 0x454D4155  # "EMAU"
FORMAT = 2
BUSY_SECONDS = 60


def connect(path: Path, mode: str) -> sqlite3.Connection:
    # The rollback journal, not WAL: even after a crash, every committed reply is in the one file.
    return sqlite3.connect(
        f"{path.resolve().as_uri()}?mode={mode}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def migrate(connection: sqlite3.Connection) -> None:
    # sqlite-utils takes half a second to import, and reading today's format never needs it.
    from sqlite_utils import Database

    from audit.store.schema import migrations

    migrations.apply(Database(connection, execute_plugins=False))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def is_blank(path: Path) -> bool:
    """Whether there is no audit here yet. A crash while creating one leaves an empty file."""
    if path.is_file() and _journal(path).exists():
        with explained(path), closing(connect(path, "rw")) as connection:
            connection.execute("PRAGMA schema_version")
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def reading(path: Path, *, verify: bool = True) -> Iterator[sqlite3.Connection]:
    """One consistent view of the file, in today's format, whoever is writing to it."""
    if not path.is_file():
        raise AuditError(f"There is no file {path}; check the path.")
    # Undoing a crashed writer's half-made commit takes write access.
    mode = "rw" if _journal(path).exists() else "ro"
    with explained(path), closing(connect(path, mode)) as connection:
        connection.execute("BEGIN")
        if _pragma(connection, "application_id") != APPLICATION_ID:
            raise _not_an_audit(path)
        found = _pragma(connection, "user_version")
        if found > FORMAT:
            raise AuditError(
                f"{path} has format {found}, from a newer Emotion Audit; update the app to open it."
            )
        if verify and connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise _damaged(path)
        try:
            if found == FORMAT:
                yield connection
                return
            with closing(sqlite3.connect("", isolation_level=None)) as copy:
                connection.backup(copy)
                migrate(copy)
                yield copy
        except (ValueError, LookupError, TypeError) as error:
            raise _damaged(path) from error


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                raise _not_an_audit(path) from error
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                problem = "cannot be written, as the disk is full or failing; free some space"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                problem = "cannot be opened; check its permissions, or choose another folder"
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                problem = "is held by another program; close that program"
            case _:
                raise _damaged(path) from error
        raise AuditError(f"{path} {problem}, then try again.") from error


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


def _journal(path: Path) -> Path:
    return Path(f"{path.resolve()}-journal")


def _not_an_audit(path: Path) -> AuditError:
    return AuditError(f"{path} is not an audit file; choose one that Emotion Audit wrote.")


def _damaged(path: Path) -> AuditError:
    return AuditError(f"{path} is damaged, and was left as it is; restore it from a copy.")
