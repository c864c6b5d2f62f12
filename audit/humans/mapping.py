"""Which part of a survey file means what."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from audit.errors import AuditError
from audit.study.documents import Document, write_document

QUESTION_SEPARATOR = " / "
OTHER_SCALE_MEND = (
    'recode them under [answers], list them as missing, or set off_scale = "leave-out".'
)


class Mapping(Document):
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


def ask_for_review(file: Path, guess: Document, question: str, note: str = "") -> AuditError:
    """Write the guess as a draft, never over an earlier one, and word the request."""
    drafts = (Path(f"{file.stem}.mapping{f'-{n}' if n > 1 else ''}.toml") for n in range(1, 10_000))
    draft = next(path for path in drafts if not path.exists())
    write_document(draft, guess, f"{question}\n{note}")
    return AuditError(f"{question} Correct the draft {draft}, then pass it with --mapping.")
