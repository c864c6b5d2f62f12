"""The personas, languages, instruments and wordings on this machine."""

from dataclasses import dataclass
from pathlib import Path

from audit.documents import read_document, read_fields, validate
from audit.i18n import marked
from audit.prompts.arm import Arm, AskingWording
from audit.prompts.chat import Chats
from audit.prompts.countries import country_personas, persona_id_for
from audit.prompts.instrument import Instrument
from audit.prompts.persona import Persona
from audit.prompts.plain import WITHOUT_WORDS, Plain, StatementWording, Translation, is_plain
from audit.prompts.rewording import Frames, Rewordings
from audit.prompts.shelf import Shelf
from audit.prompts.wording import CorpusWording, Language, Wording


class _Personas(Shelf[Persona]):
    """The shelf of personas. A country's id or code loads too, unless a file has that id."""

    def load(self, key: str) -> Persona:
        country = country_personas().get(persona_id_for(key) or key)
        return country if country and not self.find(key) else super().load(key)

    def known(self) -> list[str]:
        return list(dict.fromkeys([*self.ids(), *country_personas()]))


class _Instruments(Shelf[Instrument]):
    def read(self, path: Path) -> Instrument:
        fields = read_fields(path)
        if is_plain(fields):
            return validate(fields, Plain, str(path)).instrument(str(path))
        return validate(fields, Instrument, str(path))


@dataclass(frozen=True, kw_only=True)
class _PlainWordings(Shelf[Wording]):
    """A plain questionnaire's wordings. Its first language is in the questionnaire's own file."""

    plain: Plain

    def ids(self) -> list[str]:
        return list(dict.fromkeys([self.plain.language, *super().ids()]))

    def find(self, key: str) -> Path | None:
        is_own = key == self.plain.language
        return INSTRUMENTS.find(self.instrument) if is_own else super().find(key)

    def load(self, key: str) -> Wording:
        path, is_own = self.path(key), key == self.plain.language
        words = self.plain.own_words if is_own else read_document(path, Translation)
        frame = STATEMENT_WORDINGS.load(key) if STATEMENT_WORDINGS.find(key) else WITHOUT_WORDS
        return self.plain.wording(words, frame, str(path))

    def load_shipped(self, key: str) -> None:
        return None


PERSONAS = _Personas(Persona, "personas/*.toml", marked("There is no persona '{key}'; {fix}"))
LANGUAGES = Shelf(
    Language, "locales/*/language.toml", marked("There is no language '{key}'; {fix}")
)
FRAMES = Shelf(
    Frames,
    "locales/*/rewordings/language.toml",
    marked("There are no alternative phrasings in '{key}'; {fix}"),
)
INSTRUMENTS = _Instruments(
    Instrument,
    "instruments/*.toml",
    marked("There is no questionnaire '{key}'; {fix}"),
    shipped_under="resources",
)
STATEMENT_WORDINGS = Shelf(
    StatementWording,
    "locales/*/statements/wording.toml",
    marked("There are no prompt texts for plain questionnaires in '{key}'; {fix}"),
)
CORPUS_WORDINGS = Shelf(
    CorpusWording,
    "locales/*/corpora/wording.toml",
    marked("There are no prompt texts for corpora in '{key}'; {fix}"),
)


def wordings(instrument: str) -> Shelf[Wording]:
    """The wordings of one instrument, by language."""
    unknown = marked("There are no prompt texts for '{instrument}' in '{key}'; {fix}")
    pattern = f"locales/*/{instrument}.toml"
    if plain := plain_form(instrument):
        return _PlainWordings(Wording, pattern, unknown, instrument=instrument, plain=plain)
    return Shelf(Wording, pattern, unknown, instrument=instrument)


def translations(instrument: str) -> Shelf[Translation]:
    """The shelf of a plain questionnaire's translations, by language."""
    unknown = marked("There are no prompt texts for '{instrument}' in '{key}'; {fix}")
    return Shelf(Translation, f"locales/*/{instrument}.toml", unknown, instrument=instrument)


def plain_form(instrument: str) -> Plain | None:
    """The instrument as a plain questionnaire, or None if it is missing or not plain."""
    path = INSTRUMENTS.find(instrument)
    fields = read_fields(path) if path else {}
    return validate(fields, Plain, str(path)) if is_plain(fields) else None


def rewordings(instrument: str) -> Shelf[Rewordings]:
    """The rewordings of one instrument, by language."""
    return Shelf(Rewordings, f"locales/*/rewordings/{instrument}.toml", FRAMES.unknown)


def chats(instrument: str) -> Shelf[Chats]:
    """One instrument's situations as a chat tells them, by language."""
    unknown = marked(
        "The language '{key}' lacks the messages for the writing tasks; translate "
        "locales/en/chats/{instrument}.toml, or {fix}"
    )
    return Shelf(Chats, f"locales/*/chats/{instrument}.toml", unknown, instrument=instrument)


ARMS = Shelf(Arm, "arms/*.toml", marked("There is no change to test called '{key}'; {fix}"))
ASKING_WORDINGS = Shelf(
    AskingWording,
    "locales/*/askings/wording.toml",
    marked(
        "The language '{key}' lacks the prompt texts for the way of asking that a change to test "
        "uses; translate locales/en/askings/wording.toml, or {fix}"
    ),
)
