"""A questionnaire that is a list of statements on one scale, as its one file has it."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from audit.documents import Document, Id, validate
from audit.errors import AuditError, suggest
from audit.i18n import tr, trn
from audit.prompts.instrument import (
    HIGHEST_OPTION,
    PLAIN,
    Hypothesis,
    Instrument,
    Published,
    ReadingCheck,
)
from audit.prompts.wording import Phrasing, Wording, holding

MOST_ITEMS = 300
MOST_OPTIONS = 21

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Statement(Document):
    """One item of a plain questionnaire. `tags` name its subscales."""

    text: Words
    reverse: bool = False
    tags: list[Words] = Field(default_factory=list)


def _in_full(statement: object) -> object:
    return {"text": statement} if isinstance(statement, str) else statement


Statements = dict[Id, Annotated[Statement, BeforeValidator(_in_full)]]


class Translation(Document):
    """A plain questionnaire's words in one language."""

    instruction: Words
    scale: list[str]
    items: Statements


class StatementWording(Document):
    """How any plain questionnaire is asked in one language."""

    likert: dict[Phrasing, Annotated[str, holding("instruction", "scale", "statement")]]


# For a language without a statement wording. The instruction must then ask for a number.
WITHOUT_WORDS = StatementWording(likert={"standard": "{instruction}\n{scale}\n\n{statement}"})


class Plain(Document):
    """A plain questionnaire. `scale` labels the options from `first` up; a label may be empty."""

    name: Words
    language: Id = "en"
    note: str = ""
    references: list[str] = Field(default_factory=list)
    baseline: Id | None = None
    instruction: Words
    scale: list[str]
    first: int = Field(default=1, strict=True, ge=0, le=HIGHEST_OPTION - MOST_OPTIONS)
    items: Statements = Field(min_length=1)
    published: Published | None = None
    cultures: dict[str, list[Id]] = Field(default_factory=dict)
    hypotheses: list[Hypothesis] = Field(default_factory=list)
    check: ReadingCheck | None = None

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not 2 <= len(self.scale) <= MOST_OPTIONS:
            raise ValueError(tr("the scale needs 2 to {most} options", most=MOST_OPTIONS))
        if len(self.items) > MOST_ITEMS:
            raise ValueError(
                tr("a questionnaire has {most} questions at most; split it", most=MOST_ITEMS)
            )
        ids = Counter(each.id for each in self.hypotheses)
        if twice := [key for key, times in ids.items() if times > 1]:
            raise ValueError(tr("two patterns are called '{name}'; rename one", name=twice[0]))
        return self

    @property
    def own_words(self) -> Translation:
        return Translation(instruction=self.instruction, scale=self.scale, items=self.items)

    def instrument(self, source: str) -> Instrument:
        """Convert to an `Instrument`. A persona or country in a hypothesis becomes a culture."""
        weighed = {name: [name] for each in self.hypotheses for name in each.among}
        options = list(range(self.first, self.first + len(self.scale)))
        shared = ("name", "note", "references", "baseline", "published", "hypotheses", "check")
        fields: dict[str, Any] = {
            **{name: getattr(self, name) for name in shared},
            "sections": {PLAIN: {"name": self.name, "options": options}},
            "emotions": {key: each.tags for key, each in self.items.items()},
            "cultures": weighed | self.cultures,
            "labels": self.scale,
            "statements": {key: each.text for key, each in self.items.items()},
            "reverse_keyed": [key for key, each in self.items.items() if each.reverse],
        }
        return validate(fields, Instrument, source)

    def wording(self, words: Translation, frame: StatementWording, source: str) -> Wording:
        self.check_translation(words, source)
        templates = {
            phrasing: text.replace("{instruction}", "{section}").replace("{statement}", "{emotion}")
            for phrasing, text in frame.likert.items()
        }
        return Wording(
            scale=[label.strip() for label in words.scale],
            likert=templates,
            sections={PLAIN: words.instruction},
            emotions={key: words.items[key].text for key in self.items},
        )

    def check_translation(self, words: Translation, source: str) -> None:
        if len(words.scale) != len(self.scale):
            raise AuditError(
                trn(
                    "{source}: the scale has {count} label, and the original scale has {needed}; "
                    "give one label for each option.",
                    "{source}: the scale has {count} labels, and the original scale has {needed}; "
                    "give one label for each option.",
                    len(words.scale),
                    source=source,
                    needed=len(self.scale),
                )
            )
        lacking = [key for key in self.items if key not in words.items]
        unknown = [key for key in words.items if key not in self.items]
        if lacking and unknown:
            raise AuditError(
                tr(
                    "{source} translates the unknown question '{item}'; {fix}",
                    source=source,
                    item=unknown[0],
                    fix=suggest(unknown[0], lacking),
                )
            )
        if lacking:
            raise AuditError(
                tr(
                    "{source} lacks “{text}”; translate that question too.",
                    source=source,
                    text=self.items[lacking[0]].text,
                )
            )


def is_plain(fields: dict[str, Any]) -> bool:
    return "sections" not in fields and not {"items", "instruction", "scale"}.isdisjoint(fields)
