"""Documents of one kind on this machine. A user's own stands in for one that ships."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from audit.documents import D, check_name, read_document, write_document
from audit.errors import AuditError, suggest
from audit.files import personal, shipped
from audit.i18n import tr
from audit.words import capitalised


@dataclass(frozen=True)
class Shelf(Generic[D]):
    """The shipped and personal documents of one kind. In `pattern`, * stands for the id.

    `unknown` is the error for an id that is not here, with a `{key}` and a `{fix}`. It may name
    the `{instrument}` to which the documents belong.
    """

    kind: type[D]
    pattern: str
    unknown: str
    shipped_under: str = ""
    instrument: str = ""

    def ids(self) -> list[str]:
        prefix, suffix = self.pattern.split("*")
        return sorted(
            {
                path.relative_to(root).as_posix().removeprefix(prefix).removesuffix(suffix)
                for root in (personal(), shipped(self.shipped_under))
                for path in root.glob(self.pattern)
                if not path.name.startswith(".")
            }
        )

    def known(self) -> list[str]:
        """Every id that `load` accepts."""
        return self.ids()

    def personal_path(self, key: str) -> Path:
        return personal(self.pattern.replace("*", check_name(key)))

    def shipped_path(self, key: str) -> Path:
        return shipped(self.shipped_under, self.pattern.replace("*", key))

    def find(self, key: str) -> Path | None:
        return next(filter(Path.is_file, (self.personal_path(key), self.shipped_path(key))), None)

    def path(self, key: str) -> Path:
        if path := self.find(key):
            return path
        fix = suggest(key, self.known())
        raise AuditError(tr(self.unknown, key=key, fix=fix, instrument=self.instrument))

    def read(self, path: Path) -> D:
        return read_document(path, self.kind)

    def load(self, key: str) -> D:
        return self.read(self.path(key))

    def load_shipped(self, key: str) -> D | None:
        """The one that ships, even where the user's own stands in for it."""
        path = self.shipped_path(key)
        return self.read(path) if path.is_file() else None

    def readable(self) -> dict[str, D]:
        """The documents that load, by id. A faulty file is reported on use, and by `doctor`."""
        documents = {}
        for key in self.ids():
            with suppress(AuditError):
                documents[key] = self.load(key)
        return documents

    def names(self) -> dict[str, str]:
        names = {key: _name_of(each) or key for key, each in self.readable().items()}
        return dict(sorted(names.items(), key=lambda each: each[1]))

    def save(self, key: str, document: D) -> None:
        write_document(self.personal_path(key), document)


def _name_of(document: object) -> str:
    return capitalised(getattr(document, "local_name", getattr(document, "name", "")))
