"""Skills, as the user edits them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Self

from pydantic import Field, model_validator

from audit.documents import Document, Id
from audit.i18n import marked, tr, translated
from audit.prompts.shelf import Shelf
from audit.studies.agents.limits import MOST_WORDS


class Skill(Document):
    """It takes only `actions`, in which * stands for anything.

    A `routine` picks among them by rule, and a `text` tells the model how to. With neither, it
    takes the one that it has taken least.
    """

    description: str = Field(min_length=1, max_length=300)
    actions: list[str] = Field(min_length=1)
    routine: str | None = None
    text: str | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.routine and self.text:
            raise ValueError(tr("a skill has a routine or a text, never both; remove one"))
        if self.text and len(self.text.split()) > MOST_WORDS:
            raise ValueError(tr("the text has over {most} words; shorten it", most=MOST_WORDS))
        return self

    def among(self, admissible: Sequence[str]) -> list[str]:
        return [
            action
            for action in admissible
            # Brackets are plain text in actions such as click[Buy Now].
            if any(fnmatchcase(action, each.replace("[", "[[]")) for each in self.actions)
        ]


class SkillSet(Document):
    name: str = Field(min_length=1)
    skills: dict[Id, Skill] = Field(max_length=50)

    @model_validator(mode="after")
    def _leaves_a_choice(self) -> Self:
        if len(self.skills) < 2:
            raise ValueError(tr("a router needs two skills or more to choose from; add one"))
        return self

    @property
    def local_name(self) -> str:
        return translated(self.name)

    @property
    def descriptions(self) -> dict[str, str]:
        return {name: skill.description for name, skill in self.skills.items()}

    def covering(self, action: str) -> str | None:
        return next((name for name, skill in self.skills.items() if skill.among([action])), None)

    def with_text(self, name: str, text: str) -> "SkillSet":
        rewritten = self.skills[name].model_copy(update={"text": text})
        return self.model_copy(update={"skills": self.skills | {name: rewritten}})


SKILLS = Shelf(
    SkillSet, "skills/*.toml", marked("There is no set of skills '{key}'; {fix}"), "resources"
)
