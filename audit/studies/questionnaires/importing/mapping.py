"""Which part of a survey file means what."""

from typing import Literal, Self

from pydantic import Field, model_validator

from audit.documents import Count, Document
from audit.errors import AuditError
from audit.i18n import tr

QUESTION_SEPARATOR = " / "


class OtherScale(AuditError):
    """The values suggest another scale than the instrument's, and the user must decide.

    The message names the keys of a mapping file, and `in_window` the wizard's controls.
    """

    def __init__(self, message: str, in_window: str) -> None:
        super().__init__(message)
        self.in_window = in_window

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (str(self), self.in_window)


class SurveyMapping(Document):
    """With one row a person, `items` names each item's column.

    With one row an answer, `person`, `question` and `answer` name columns, and `items` gives each
    item's value in the `question` columns, joined by " / ". `weight` names the column of survey
    weights. A group's item with fewer than `least_answers` is left out.
    """

    group: str | None = None
    country: str | None = None
    person: str | None = None
    question: list[str] = Field(default_factory=list)
    answer: str | None = None
    weight: str | None = None
    least_answers: Count | None = None
    missing: list[int | float | str] = Field(default_factory=list)
    off_scale: Literal["ask", "leave-out"] = "ask"
    groups: dict[str, str] = Field(default_factory=dict)
    answers: dict[str, int] = Field(default_factory=dict)
    items: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_source_of_groups(self) -> Self:
        if self.group and self.country:
            raise ValueError(tr("'group' and 'country' exclude each other; keep one"))
        return self

    @property
    def one_row_an_answer(self) -> bool:
        return bool(self.question or self.answer)
