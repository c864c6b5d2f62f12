"""What the user has imported or built: for each kind a folder, with one file a name."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from audit.documents import D, check_name, is_id, read_json
from audit.errors import AuditError, suggest
from audit.files import personal, replacing, shipped
from audit.i18n import marked, tr

T = TypeVar("T")


def names_in(folder: str, suffix: str = ".json") -> list[str]:
    """The sorted names of the user's and the shipped documents in `folder`."""
    return sorted({*_files_in(personal(folder), suffix), *shipped_names(folder, suffix)})


def shipped_names(folder: str, suffix: str = ".json") -> list[str]:
    return list(_files_in(shipped("resources", folder), suffix))


def _files_in(folder: Path, suffix: str) -> dict[str, Path]:
    return {path.stem: path for path in folder.glob(f"[!.]*{suffix}")}


@dataclass(frozen=True, kw_only=True)
class Library(ABC, Generic[T]):
    """A thing goes by its file's name, even if that was changed by hand.

    Under a name that no plan could hold, such as "ours (copy)", it can only be renamed or deleted.
    The texts are marked messages about a `{name}`, and `unknown` also has a `{fix}`.
    `check_unclaimed` refuses a name that belongs to something of another kind.
    """

    folder: str
    suffix: str = ".json"
    newest_format: int
    unknown: str
    none_yet: str = ""
    exists: str
    replace_question: str
    damaged: str = marked("{path} is damaged; import it again.")
    check_unclaimed: Callable[[str], None] | None = None

    def names(self) -> list[str]:
        return names_in(self.folder, self.suffix)

    def path(self, name: str) -> Path:
        """The path of the user's own document with this name."""
        return personal(self.folder, f"{check_name(name)}{self.suffix}")

    def shipped_path(self, name: str) -> Path:
        return shipped("resources", self.folder, f"{check_name(name)}{self.suffix}")

    def is_own(self, name: str) -> bool:
        return self._own_file(name) is not None

    def find(self, name: str) -> Path:
        """The document's path. A shipped one wins, so that its name means the same everywhere."""
        if not is_id(name) and (misnamed := self._own_file(name)):
            raise AuditError(
                tr(
                    "{path} cannot be used under that name; rename it with only letters, digits "
                    "and hyphens.",
                    path=misnamed,
                )
            )
        for path in (self.shipped_path(name), self.path(name)):
            if path.is_file():
                return path
        raise self._unknown(name)

    def load(self, name: str) -> T:
        path = self.find(name)
        try:
            return self._read(path)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise AuditError(tr(self.damaged, path=path)) from error

    def readable(self) -> dict[str, T]:
        """The documents that load, by name. A faulty file is reported on use, and by `doctor`."""
        found = {}
        for name in self.names():
            with suppress(AuditError):
                found[name] = self.load(name)
        return found

    def check_free(self, name: str, replace: bool = False) -> None:
        path = self.path(name)
        if self.check_unclaimed:
            self.check_unclaimed(name)
        if path.exists() and not replace:
            raise AuditError(tr(self.exists, name=name))

    def write(self, name: str, content: bytes) -> Path:
        self.check_free(name, replace=True)
        with replacing(self.path(name)) as scratch:
            scratch.write_bytes(content)
        return self.path(name)

    def rename(self, name: str, new_name: str) -> None:
        path = self._changeable(name)
        self.check_free(new_name)
        self.write(new_name, path.read_bytes())
        path.unlink()

    def delete(self, name: str) -> None:
        self._changeable(name).unlink()

    def _own_file(self, name: str) -> Path | None:
        if is_id(name):
            return self.path(name) if self.path(name).is_file() else None
        return _files_in(personal(self.folder), self.suffix).get(name)

    def _changeable(self, name: str) -> Path:
        if path := self._own_file(name):
            return path
        if name in shipped_names(self.folder, self.suffix):
            raise AuditError(
                tr("'{name}' comes with the app, so it cannot be renamed or deleted.", name=name)
            )
        raise self._unknown(name)

    def _unknown(self, name: str) -> AuditError:
        known = self.names()
        message = self.unknown if known else self.none_yet or self.unknown
        return AuditError(tr(message, name=name, fix=suggest(name, known)))

    def _check_format(self, number: int, path: Path) -> None:
        if number > self.newest_format:
            raise AuditError(
                tr("{path} comes from a newer Emotion Audit; update the app to use it.", path=path)
            )

    @abstractmethod
    def _read(self, path: Path) -> T: ...


@dataclass(frozen=True, kw_only=True)
class JsonLibrary(Library[D]):
    """A library of JSON documents that have a `format` and a `name`."""

    kind: type[D]

    def save(self, name: str, document: D) -> Path:
        return self.write(name, f"{document.model_dump_json()}\n".encode())

    def _read(self, path: Path) -> D:
        fields = read_json(path)
        self._check_format(fields.get("format", 1), path)
        return self.kind.model_validate({**fields, "name": path.stem})
