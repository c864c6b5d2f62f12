"""Which part of a survey file means what."""

from typing import Literal, Self

from pydantic import Field, model_validator

from audit.documents import Document

QUESTION_SEPARATOR = " / "
OTHER_SCALE_MEND = (
    'recode them under [answers], list them as missing, or set off_scale = "leave-out".'
)


class SurveyMapping(Document):
    """With one row a person, `items` names each item's column.

    With one row an answer, `person`, `question` and `answer` name columns, and `items` gives each
    item's value in the `question` columns, joined by " / ".
    """

    group: str | None = None
    country: str | None = None
    person: str | None = None
    question: list[str] = Field(default_factory=list)
    answer: str | None = None
    missing: list[int | float | str] = Field(default_factory=list)
    off_scale: Literal["ask", "leave-out"] = "ask"
    groups: dict[str, str] = Field(default_factory=dict)
    answers: dict[str, int] = Field(default_factory=dict)
    items: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_source_of_groups(self) -> Self:
        if self.group and self.country:
            raise ValueError("'group' and 'country' exclude each other; keep one")
        return self

    @property
    def one_row_an_answer(self) -> bool:
        return bool(self.question or self.answer)


Mapping = SurveyMapping
