"""A questionnaire and the hypotheses tested on it. Its words are in `wording`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

from pydantic import Field, model_validator

from audit.documents import Document, Id
from audit.errors import suggest


class Section(Document):
    """A situation or a question, asked about every emotion on one scale."""

    name: str
    options: list[int] = Field(min_length=2)

    @model_validator(mode="after")
    def _consecutive(self) -> Self:
        if self.options[0] < 0 or any(b - a != 1 for a, b in pairwise(self.options)):
            raise ValueError("options must count upwards from 0 or more, like [1, 2, 3]")
        return self


class Hypothesis(Document):
    """A linear contrast of item means, signed so that people come out above zero.

    Emotions with all the tags in `more` count for it, and those with all in `less` against it.
    `among` weighs the instrument's cultures; empty means every persona but the control.
    """

    id: str
    claim: str
    among: dict[str, float] = Field(default_factory=dict)
    sections: list[str] = Field(default_factory=list)
    more: list[str] = Field(default_factory=list)
    less: list[str] = Field(default_factory=list)

    @property
    def compares_cultures(self) -> bool:
        return any(weight < 0 for weight in self.among.values())


class Published(Document):
    """What a paper reports about people, where its data cannot be shipped."""

    source: str
    sample: str
    scale_points: tuple[float, float] | None = None


class ForcedChoice(Document):
    emotions: list[str]


class Instrument(Document):
    name: str
    note: str = ""
    reconstructed: bool = False
    references: list[str] = Field(default_factory=list)
    baseline: Id | None = None
    published: Published | None = None
    sections: dict[Id, Section] = Field(min_length=1)
    emotions: dict[Id, list[str]] = Field(min_length=1)
    cultures: dict[str, list[Id]] = Field(default_factory=dict)
    forced_choice: ForcedChoice | None = None
    hypotheses: list[Hypothesis] = Field(default_factory=list)
    columns: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _hypotheses_can_be_tested(self) -> Self:
        for hypothesis in self.hypotheses:
            for names, known in (
                (hypothesis.among, self.cultures),
                (hypothesis.sections, self.sections),
            ):
                for name in names:
                    if name not in known:
                        mend = suggest(name, known).rstrip(".")
                        raise ValueError(f"{hypothesis.id} names the unknown '{name}'; {mend}")
            for tags in (hypothesis.more, hypothesis.less):
                if not self.tagged(tags):
                    raise ValueError(
                        f"no emotion has the tags {tags} of {hypothesis.id}; correct them"
                    )
            if not hypothesis.less and not hypothesis.compares_cultures:
                raise ValueError(
                    f"{hypothesis.id} compares nothing; give it 'less', or a culture that "
                    "weighs below zero"
                )
        return self

    @property
    def title(self) -> str:
        return self.name + " (reconstructed)" * self.reconstructed

    @property
    def items(self) -> dict[str, list[int]]:
        """Each item id, `section/emotion`, with its answer options."""
        return {
            f"{key}/{emotion}": section.options
            for key, section in self.sections.items()
            for emotion in self.emotions
        }

    @property
    def paired_emotions(self) -> list[str]:
        return self.tagged(self.forced_choice.emotions) if self.forced_choice else []

    def tagged(self, tags: Sequence[str]) -> list[str]:
        return [emotion for emotion, own in self.emotions.items() if set(tags) <= set(own)]

    def item_name(self, item: str) -> str:
        section, emotion, *_ = item.split("/")
        return f"{self.sections[section].name}: {emotion.replace('|', ' or ')}"
