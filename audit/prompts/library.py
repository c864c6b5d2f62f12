"""The personas, languages, instruments and wordings on this machine. A user's own come first."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from audit.documents import D, check_name, read_document, write_document
from audit.errors import AuditError, suggest
from audit.files import personal, shipped
from audit.i18n import marked, tr
from audit.prompts.arm import Arm, AskingWording
from audit.prompts.instrument import Instrument
from audit.prompts.persona import Persona
from audit.prompts.rewording import Frames, Rewordings
from audit.prompts.wording import CorpusWording, Language, Wording


@dataclass(frozen=True)
class Shelf(Generic[D]):
    """Documents of one kind. In `pattern`, * stands for the id.

    `unknown` is the error for an id that is not here, with a `{key}` and a `{mend}`. It may name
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

    def personal_path(self, key: str) -> Path:
        return personal(self.pattern.replace("*", check_name(key)))

    def shipped_path(self, key: str) -> Path:
        return shipped(self.shipped_under, self.pattern.replace("*", key))

    def find(self, key: str) -> Path | None:
        return next(filter(Path.is_file, (self.personal_path(key), self.shipped_path(key))), None)

    def path(self, key: str) -> Path:
        if path := self.find(key):
            return path
        mend = suggest(key, self.ids())
        raise AuditError(tr(self.unknown, key=key, mend=mend, instrument=self.instrument))

    def load(self, key: str) -> D:
        return read_document(self.path(key), self.kind)

    def load_shipped(self, key: str) -> D | None:
        """The one that ships, even where the user's own stands in for it."""
        path = self.shipped_path(key)
        return read_document(path, self.kind) if path.is_file() else None

    def readable(self) -> dict[str, D]:
        """For lists to choose from. A faulty file is reported when it is used, and by `doctor`."""
        documents = {}
        for key in self.ids():
            with suppress(AuditError):
                documents[key] = self.load(key)
        return documents

    def names(self) -> dict[str, str]:
        names = {key: str(getattr(each, "name", key)) for key, each in self.readable().items()}
        return dict(sorted(names.items(), key=lambda each: each[1]))

    def save(self, key: str, document: D) -> None:
        write_document(self.personal_path(key), document)


PERSONAS = Shelf(Persona, "personas/*.toml", marked("There is no persona '{key}'; {mend}"))
LANGUAGES = Shelf(
    Language, "locales/*/language.toml", marked("There is no language '{key}'; {mend}")
)
FRAMES = Shelf(
    Frames,
    "locales/*/rewordings/language.toml",
    marked("There are no rewordings in '{key}'; {mend}"),
)
INSTRUMENTS = Shelf(
    Instrument,
    "instruments/*.toml",
    marked("There is no instrument '{key}'; {mend}"),
    shipped_under="resources",
)
CORPUS_WORDINGS = Shelf(
    CorpusWording,
    "locales/*/corpora/wording.toml",
    marked("There is no wording for corpora in '{key}'; {mend}"),
)


def wordings(instrument: str) -> Shelf[Wording]:
    """The wordings of one instrument, by language."""
    unknown = marked("There is no wording of '{instrument}' in '{key}'; {mend}")
    return Shelf(Wording, f"locales/*/{instrument}.toml", unknown, instrument=instrument)


def rewordings(instrument: str) -> Shelf[Rewordings]:
    """The rewordings of one instrument, by language."""
    return Shelf(Rewordings, f"locales/*/rewordings/{instrument}.toml", FRAMES.unknown)


def imported_names(folder: str, suffix: str = ".json") -> list[str]:
    """The names of a study's data files, the user's own and those that ship."""
    roots = (personal(folder), shipped("resources", folder))
    return sorted({path.stem for root in roots for path in root.glob(f"[!.]*{suffix}")})


ARMS = Shelf(Arm, "arms/*.toml", marked("There is no arm '{key}'; {mend}"))
ASKING_WORDINGS = Shelf(
    AskingWording,
    "locales/*/askings/wording.toml",
    marked(
        "The language '{key}' lacks the words for an arm's way of asking; translate "
        "locales/en/askings/wording.toml, or {mend}"
    ),
)
