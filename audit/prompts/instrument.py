"""A questionnaire and the hypotheses tested on it. Its words are in `wording`."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from audit.documents import Document, Id, check_id
from audit.errors import suggest
from audit.i18n import marked, tr, translated
from audit.words import alternatives

# A plain questionnaire has this one section, and its statements stand where emotions would.
PLAIN = ""
HIGHEST_OPTION = 1_000_000_000

SectionId = Annotated[str, AfterValidator(lambda key: key if key == PLAIN else check_id(key))]

# Claims as audit files and the JSON hold them, with the plainer words that readers get.
_PLAINER = {
    "Among positive emotions, engaging ones are expressed more": marked(
        "Among positive emotions, people express engaging ones more than disengaging ones"
    ),
    "Among negative emotions, disengaging ones are expressed more": marked(
        "Among negative emotions, people express disengaging ones more than engaging ones"
    ),
    "The lead of positive engaging emotions is larger in Latin America": marked(
        "Among positive emotions, Latin Americans favour engaging ones more than European "
        "Americans do"
    ),
    "The lead of negative disengaging emotions is larger in European Americans": marked(
        "Among negative emotions, European Americans favour disengaging ones more than Latin "
        "Americans do"
    ),
}


def item_id(section: str, emotion: str) -> str:
    return emotion if section == PLAIN else f"{section}/{emotion}"


def parts_of(item: str) -> tuple[str, str]:
    """Split an item id into its section and its emotion or statement."""
    if "/" not in item:
        return PLAIN, item
    section, emotion, *_ = item.split("/")
    return section, emotion


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """The tags without duplicates in case, width or spacing. The first spelling is kept."""
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(_tag_key(tag), tag)
    return list(first.values())


def _tag_key(tag: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", tag).casefold().split())


class Section(Document):
    """A situation or a question, asked about every emotion on one scale."""

    name: str
    options: list[Annotated[int, Field(le=HIGHEST_OPTION)]] = Field(min_length=2)

    @property
    def local_name(self) -> str:
        return translated(self.name)

    @model_validator(mode="after")
    def _consecutive(self) -> Self:
        if self.options[0] < 0 or any(b - a != 1 for a, b in pairwise(self.options)):
            raise ValueError(tr("options must count upwards from 0 or more, like [1, 2, 3]"))
        return self


class Hypothesis(Document):
    """A linear contrast of item means, signed so that people come out above zero.

    Emotions with all the tags in `more` count for it, and those with all in `less` against it.
    `items` names those that count for it, in place of `more`. One alone is taken as answered.
    `among` weighs the instrument's cultures, each against the others of its sign; empty means
    every persona but the control.
    """

    id: str
    claim: str
    among: dict[str, float] = Field(default_factory=dict)
    sections: list[str] = Field(default_factory=list)
    more: list[str] = Field(default_factory=list)
    less: list[str] = Field(default_factory=list)
    items: list[str] = Field(default_factory=list)

    @property
    def local_claim(self) -> str:
        return tr(_PLAINER[self.claim]) if self.claim in _PLAINER else translated(self.claim)

    @property
    def compares_cultures(self) -> bool:
        return any(weight < 0 for weight in self.among.values())

    @property
    def balanced(self) -> dict[str, float]:
        """`among`, with each side a weighted mean: 1, 1 and -1 become 0.5, 0.5 and -1."""
        weights = dict.fromkeys(self.among, 0.0)
        for sign in (1, -1):
            side = {name: Fraction(w) for name, w in self.among.items() if sign * w > 0}
            total = sum(side.values())
            weights |= {name: float(sign * weight / total) for name, weight in side.items()}
        return weights


class Published(Document):
    """What a paper reports about people, where its data cannot be shipped."""

    source: str
    sample: str
    scale_points: tuple[float, float] | None = None


class ReadingCheck(Document):
    """What anyone who reads the questions shows.

    The emotions in `more` lead those in `less` by more in the sections `high` than in `low`.
    Without those, `more` are simply rated above `less`.
    """

    claim: str
    high: list[Id] = Field(default_factory=list)
    low: list[Id] = Field(default_factory=list)
    more: list[Id] = Field(min_length=1)
    less: list[Id] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if bool(self.high) != bool(self.low):
            raise ValueError(tr("give both 'high' and 'low', or neither"))
        if both := set(self.more) & set(self.less):
            raise ValueError(
                tr("'{item}' is in both 'more' and 'less'; keep it in only one", item=min(both))
            )
        return self


class Further(Document):
    """Hypotheses that are reported apart from the instrument's own. `note` says where from."""

    note: str
    hypotheses: list[Hypothesis]


class EarlierAudit(Document):
    """What a published audit of other models reports, in words, to set beside the user's."""

    source: str
    models: str
    hypotheses: dict[str, str]
    scale_points: str
    likeness: str
    temperature: str
    english: str
    forced_choice: str


class ForcedChoice(Document):
    emotions: list[str]


class Instrument(Document):
    name: str
    note: str = ""
    reconstructed: bool = False
    references: list[str] = Field(default_factory=list)
    baseline: Id | None = None
    published: Published | None = None
    sections: dict[SectionId, Section] = Field(min_length=1)
    emotions: dict[Id, list[str]] = Field(min_length=1)
    cultures: dict[str, list[Id]] = Field(default_factory=dict)
    forced_choice: ForcedChoice | None = None
    hypotheses: list[Hypothesis] = Field(default_factory=list)
    further: Further | None = None
    check: ReadingCheck | None = None
    choice_check: ReadingCheck | None = None
    earlier_audit: EarlierAudit | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    # Only for a plain questionnaire: its texts, and the items that are reverse-scored.
    labels: list[str] = Field(default_factory=list)
    statements: dict[Id, str] = Field(default_factory=dict)
    reverse_keyed: list[Id] = Field(default_factory=list)

    @model_validator(mode="after")
    def _checks_can_be_made(self) -> Self:
        for name, check, emotions in (
            ("check", self.check, list(self.emotions)),
            ("choice_check", self.choice_check, self.paired_emotions),
        ):
            if check:
                _check_known(name, [*check.high, *check.low], self.sections)
                _check_known(name, [*check.more, *check.less], emotions)
        return self

    @model_validator(mode="after")
    def _hypotheses_can_be_tested(self) -> Self:
        for hypothesis in self.every_hypothesis:
            _check_known(hypothesis.id, hypothesis.among, self.cultures)
            _check_known(hypothesis.id, hypothesis.sections, self.sections)
            _check_known(hypothesis.id, hypothesis.items, self.emotions)
            for tags in (hypothesis.more, hypothesis.less):
                if not self.tagged(tags):
                    raise ValueError(
                        tr(
                            "no question has the tags {tags} that the pattern {hypothesis} uses; "
                            "correct the tags",
                            tags=tags,
                            hypothesis=hypothesis.id,
                        )
                    )
            if not hypothesis.less and not hypothesis.compares_cultures:
                raise ValueError(
                    tr(
                        "the pattern {hypothesis} compares nothing; give it 'less', or a culture "
                        "with a negative weight",
                        hypothesis=hypothesis.id,
                    )
                )
        return self

    @property
    def local_name(self) -> str:
        return translated(self.name)

    @property
    def title(self) -> str:
        name = self.local_name
        return tr("{name} (reconstructed)", name=name) if self.reconstructed else name

    @property
    def items(self) -> dict[str, list[int]]:
        """Each item's id, with its answer options."""
        return {
            item_id(key, emotion): section.options
            for key, section in self.sections.items()
            for emotion in self.emotions
        }

    @property
    def every_hypothesis(self) -> list[Hypothesis]:
        return [*self.hypotheses, *self.further.hypotheses] if self.further else self.hypotheses

    @property
    def paired_emotions(self) -> list[str]:
        return self.tagged(self.forced_choice.emotions) if self.forced_choice else []

    @property
    def subscales(self) -> dict[str, list[str]]:
        """A plain questionnaire's items, by tag."""
        tags = (tag for key in self.statements for tag in self.emotions[key])
        return {tag: self.tagged([tag]) for tag in distinct_tags(tags)}

    @property
    def contrasted_tags(self) -> list[str]:
        """Each side of a hypothesis, as a paper's table would name it."""
        sides = (tags for each in self.every_hypothesis for tags in (each.more, each.less) if tags)
        return distinct_tags(map(" ".join, sides))

    def tagged(self, tags: Sequence[str]) -> list[str]:
        wanted = set(map(_tag_key, tags))
        return [key for key, own in self.emotions.items() if wanted <= set(map(_tag_key, own))]

    def measure_name(self, name: str) -> str:
        """The name of an item, or of a paper's mean over items, such as "Situation: tags"."""
        if name in self.items:
            return self.item_name(name)
        return name if self.statements else ": ".join(map(translated, name.split(": ")))

    def item_name(self, item: str) -> str:
        section, emotion = parts_of(item)
        if section == PLAIN:
            return " ".join(self.statements[item].split())
        emotions = alternatives(map(translated, emotion.split("|")))
        return f"{self.sections[section].local_name}: {emotions}"


def _check_known(part: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                tr(
                    "{part} names the unknown '{name}'; {fix}",
                    part=part,
                    name=name,
                    fix=suggest(name, known).rstrip("."),
                )
            )
