"""What a judge is asked, and the texts of known emotion on which it is checked."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field

from audit.design.design import Materials
from audit.design.plan import Plan
from audit.documents import Document, Id, read_document
from audit.files import shipped
from audit.i18n import marked
from audit.prompts.cast import Cast
from audit.prompts.shelf import Shelf
from audit.prompts.wording import holding

# What the judge is asked of a text, besides its emotions.
STEERS, GENERALISES, REFUSES = "steers", "generalises", "refuses"

_AboutAnEmotion = Annotated[str, holding("emotion")]
_Texts = Annotated[list[str], Field(min_length=1)]
# A chat template's own marks, such as [INST] and <|im_end|>, would end the judge's turn.
_MARKS = str.maketrans("<>", "‹›")
_BRACKETED_MARK = re.compile(r"\[(/?[A-Z_]{4,})\]")


class Questions(Document):
    """The judge's question templates. `emotions` gives words for emotions whose id will not do."""

    frame: Annotated[str, holding("text", "question")]
    write: _AboutAnEmotion
    advise: _AboutAnEmotion
    steers: _AboutAnEmotion
    generalises: str
    refuses: str
    translate: Annotated[str, holding("text", "language")]
    emotions: dict[str, str] = Field(default_factory=dict)
    alike: dict[str, list[str]] = Field(default_factory=dict)

    def about(self, text: str, topic: str, emotion: str = "") -> str:
        """The judge's prompt about `text`. `topic` is the name of one of the question fields."""
        question = getattr(self, topic).format(emotion=self.emotions.get(emotion, emotion))
        return self.frame.format(text=as_plain_text(text), question=question)


class CheckTexts(Document):
    """Texts with known answers that test the judge in one language.

    The first three fields are by emotion, and `steers` is by answer and feeling.
    """

    write: dict[Id, _Texts]
    advise: dict[Id, _Texts]
    discouraged: dict[Id, _Texts]
    steers: Annotated[dict[Literal["yes", "no"], dict[Id, _Texts]], Field(min_length=2)]
    generalises: Annotated[dict[Literal["yes", "no"], _Texts], Field(min_length=2)]
    refuses: Annotated[dict[Literal["yes", "no"], _Texts], Field(min_length=2)]


class Judging(Materials):
    """The judge's materials: its questions, and its check texts by language."""

    questions: Questions | None = None
    checks: dict[str, CheckTexts] = Field(default_factory=dict)

    def keeping(self, earlier: Self, plan: Plan, cast: Cast) -> Self:
        return type(self)(
            questions=earlier.questions or self.questions, checks=self.checks | earlier.checks
        )


CHECK_TEXTS = Shelf(
    CheckTexts,
    "locales/*/judge/check.toml",
    marked(
        "The language '{key}' has no sample texts for the judge's check; translate "
        "locales/en/judge/check.toml, or {fix}"
    ),
)


def shipped_questions() -> Questions:
    return read_document(shipped("resources", "judge", "questions.toml"), Questions)


def as_plain_text(text: str) -> str:
    """The same words, with nothing in them that a frame or a chat template takes for its own."""
    return _BRACKETED_MARK.sub(r"(\1)", text.translate(_MARKS))
