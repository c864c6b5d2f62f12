"""Where shipped and personal files live, and how a file is written without risking the old one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from audit.errors import AuditError
from audit.i18n import tr


def shipped(*parts: str) -> Path:
    """A path under personas/, locales/ or resources/, in a wheel or in a checkout."""
    package = Path(__file__).parent
    root = package / "shipped" if (package / "shipped").is_dir() else package.parent
    return root.joinpath(*parts)


def is_shipped(path: Path) -> bool:
    return any(path.is_relative_to(shipped(part)) for part in ("personas", "locales", "resources"))


def personal(*parts: str) -> Path:
    """A path in the user's own data folder."""
    home = os.environ.get("EMOTION_AUDIT_HOME") or user_data_path("emotion-audit", appauthor=False)
    return Path(home).joinpath(*parts)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    except OSError as error:
        raise no_room_for_scratch(error.strerror or error) from error


def read_ahead(path: Path) -> None:
    """Bring a file into the system's cache in order, which is far faster than SQLite's jumps.

    Not in a process that is writing it: to close a file drops the process's locks on it.
    """
    if not path.is_file():
        return
    chunk = bytearray(1 << 22)
    with suppress(OSError), path.open("rb", buffering=0) as file:
        while file.readinto(chunk):
            pass


def no_room_for_scratch(reason: object) -> AuditError:
    return AuditError(
        tr(
            "The folder for temporary files cannot be written ({reason}); free some space, or set "
            "TMPDIR to another folder, then try again.",
            reason=reason,
        )
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is written whole."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise AuditError(
            tr(
                "{path} cannot be written ({reason}); close any program that has it open, or "
                "choose another place.",
                path=path,
                reason=error.strerror or error,
            )
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
