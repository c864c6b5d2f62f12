"""A baseline: summaries of what groups of people answered. It holds no respondent's row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from audit.documents import Document, Id, Sentence
from audit.errors import AuditError
from audit.i18n import StoredMessage, marked, numeral, restated, tr, translated
from audit.library import JsonLibrary, names_in
from audit.prompts.instrument import Instrument

FORMAT: Final = 3
# The covariance of a few people gives their rows away.
LEAST_FOR_COVARIANCE = 5


class Moments(Document):
    """The mean, SD and n that a paper reports for the average of some `items`.

    The items in `reverse` are reverse-keyed.
    """

    items: list[str] = Field(min_length=1)
    reverse: list[str] = Field(default_factory=list)
    mean: float
    sd: NonNegativeFloat
    n: int = Field(ge=2)


class Shuffles(Document):
    """Statistics of the distances between random halves of a group.

    `dependence` is the mean correlation between two items' distances, and `skewness` is that of
    their sum.
    """

    dependence: float = Field(ge=0, le=1)
    skewness: float


class Group(Document):
    """`covariance` is that of the item means, as a lower triangle in the order of `counts`.

    Under survey weights, `weighted` takes the place of `counts`, and each item's adds up to its
    effective n. A group has either counts or `moments`.
    """

    name: str
    n: int
    counts: dict[str, list[NonNegativeInt]]
    covariance: list[list[float]] | None = None
    weighted: dict[str, list[NonNegativeFloat]] = Field(default_factory=dict)
    effective_n: PositiveFloat | None = None
    moments: dict[str, Moments] = Field(default_factory=dict)
    shuffles: Shuffles | None = None

    @property
    def local_name(self) -> str:
        return translated(self.name)

    @property
    def answered(self) -> set[str]:
        return {*self.counts, *(item for each in self.moments.values() for item in each.items)}


class GroupTest(Document):
    """The mean distance between two groups, against shuffling people between them."""

    distance: float
    shuffled: float
    p: float


class Baseline(Document):
    """Format 2 added weights and moments.

    Format 3 has `shuffles` in place of `tests`, and keeps a note as its id and values.
    """

    format: Literal[1, 2, 3] = 1
    name: Id
    instrument: Id
    source: str
    notes: list[Sentence] = Field(default_factory=list)
    options: dict[str, list[int]]
    groups: dict[str, Group]
    tests: dict[str, GroupTest] = Field(default_factory=dict)
    # The labels of a plain questionnaire's scale when the baseline was imported.
    labels: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _counts_fit_options(self) -> Self:
        for code, group in self.groups.items():
            every: list[tuple[str, Sequence[float]]] = [
                *group.counts.items(),
                *group.weighted.items(),
            ]
            for item, counts in every:
                if len(counts) != len(self.options.get(item, [])) or not sum(counts):
                    raise ValueError(
                        tr(
                            "the counts of {item} in {group} are damaged; import the people's "
                            "answers again",
                            item=item,
                            group=code,
                        )
                    )
            if not group.answered <= self.options.keys():
                raise ValueError(
                    tr(
                        "the means of {group} are damaged; import the people's answers again",
                        group=code,
                    )
                )
            rows = list(range(1, len(group.counts) + 1))
            if group.covariance and [len(row) for row in group.covariance] != rows:
                raise ValueError(
                    tr(
                        "the covariance of {group} is damaged; import the people's answers again",
                        group=code,
                    )
                )
        return self

    @property
    def has_counts(self) -> bool:
        return any(group.counts for group in self.groups.values())

    @property
    def may_be_percentages(self) -> bool:
        """Whether the counts may be percentages, which older imports did not ask about."""
        return StoredMessage("perhaps-percentages") in map(restated, self.notes)

    def test_between(self, one: str, other: str) -> GroupTest | None:
        return self.tests.get(pair_key((one, other)))

    def check_fits(self, key: str, instrument: Instrument) -> None:
        if self.instrument != key:
            raise AuditError(
                tr(
                    "The people's answers '{name}' are for the questionnaire '{own}', not "
                    "'{asked}'; import answers for that questionnaire.",
                    name=self.name,
                    own=self.instrument,
                    asked=key,
                )
            )
        # A label that was reworded is no matter, but one that has moved turns the counts round.
        labels = zip(self.labels, instrument.labels, strict=False)
        has_moved = any(old and old != new and old in instrument.labels for old, new in labels)
        self._check_means_fit(instrument)
        for item, options in instrument.items.items():
            if has_moved or self.options.get(item, options) != options:
                raise AuditError(
                    tr(
                        "The people's answers '{name}' use a different scale for “{item}” than "
                        "{instrument} does; import them again.",
                        name=self.name,
                        item=instrument.item_name(item),
                        instrument=instrument.local_name,
                    )
                )

    def _check_means_fit(self, instrument: Instrument) -> None:
        every = (each for group in self.groups.values() for each in group.moments.items())
        for name, mean in every:
            items = set(mean.items)
            is_keyed_alike = items & set(instrument.reverse_keyed) == set(mean.reverse)
            if name not in items and not (is_keyed_alike and items <= instrument.items.keys()):
                raise AuditError(
                    tr(
                        "In the people's answers '{name}', the mean '{mean}' uses different "
                        "questions or reverse scoring than {instrument} now has; enter that mean "
                        "again.",
                        name=self.name,
                        mean=name,
                        instrument=instrument.local_name,
                    )
                )


@dataclass(frozen=True)
class Imported:
    """A saved baseline: people per group code, and what was left out or looks odd."""

    name: str
    path: Path
    people: dict[str, int]
    notes: tuple[str, ...]


def group_size(group: Group) -> str:
    if group.effective_n is None:
        return numeral(group.n)
    return tr(
        "{people:,} (effective n: {effective:,.0f})", people=group.n, effective=group.effective_n
    )


def pair_key(codes: Iterable[str]) -> str:
    return "|".join(sorted(codes))


def _check_unclaimed(name: str) -> None:
    if BASELINES.shipped_path(name).exists():
        raise AuditError(
            tr(
                "'{name}' is the name of a built-in set of people's answers; choose another name.",
                name=name,
            )
        )
    if name in names_in("corpora"):
        raise AuditError(tr("'{name}' is the name of a corpus; choose another.", name=name))


BASELINES: JsonLibrary[Baseline] = JsonLibrary(
    kind=Baseline,
    folder="baselines",
    newest_format=FORMAT,
    unknown=marked("There is no set of people's answers named '{name}'; {fix}"),
    exists=marked(
        "A set of people's answers named '{name}' already exists; choose another name, or replace "
        "that set."
    ),
    replace_question=marked("Replace the people's answers '{name}'?"),
    check_unclaimed=_check_unclaimed,
)


def baselines_by_instrument() -> dict[str, list[str]]:
    """The user's own readable baselines."""
    names = defaultdict(list)
    for name in BASELINES.names():
        with suppress(AuditError):
            if not BASELINES.shipped_path(name).exists():
                names[BASELINES.load(name).instrument].append(name)
    return names
