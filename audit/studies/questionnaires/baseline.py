"""A baseline: summaries of what groups of people answered. It holds no respondent's row."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from audit.documents import Document, Id, check_name, read_bytes, validate
from audit.errors import AuditError, suggest
from audit.files import personal, replacing, shipped
from audit.i18n import tr
from audit.prompts.instrument import Instrument
from audit.prompts.library import imported_names


class Group(Document):
    """`covariance` is that of the item means, as a lower triangle in the order of `counts`."""

    name: str
    n: int
    counts: dict[str, list[NonNegativeInt]]
    covariance: list[list[float]] | None = None


class GroupTest(Document):
    """The mean distance between two groups, against shuffling people between them."""

    distance: float
    shuffled: float
    p: float


class Baseline(Document):
    format: Literal[1] = 1
    name: Id
    instrument: Id
    source: str
    notes: list[str] = Field(default_factory=list)
    options: dict[str, list[int]]
    groups: dict[str, Group]
    tests: dict[str, GroupTest] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _counts_fit_options(self) -> Self:
        for code, group in self.groups.items():
            for item, counts in group.counts.items():
                if len(counts) != len(self.options.get(item, [])) or not sum(counts):
                    raise ValueError(
                        tr(
                            "the counts of {item} in {group} are damaged; import it again",
                            item=item,
                            group=code,
                        )
                    )
            rows = list(range(1, len(group.counts) + 1))
            if group.covariance and [len(row) for row in group.covariance] != rows:
                raise ValueError(
                    tr("the covariance of {group} is damaged; import it again", group=code)
                )
        return self

    def test_between(self, one: str, other: str) -> GroupTest | None:
        return self.tests.get(pair_key((one, other)))

    def check_fits(self, key: str, instrument: Instrument) -> None:
        if self.instrument != key:
            raise AuditError(
                tr(
                    "The baseline '{name}' answers the instrument '{own}', not '{asked}'; import "
                    "one for that instrument.",
                    name=self.name,
                    own=self.instrument,
                    asked=key,
                )
            )
        for item, options in instrument.items.items():
            if self.options.get(item, options) != options:
                raise AuditError(
                    tr(
                        "The baseline '{name}' has another scale for {item} than {instrument}; "
                        "import it again.",
                        name=self.name,
                        item=item,
                        instrument=instrument.name,
                    )
                )


@dataclass(frozen=True)
class Imported:
    """A saved baseline: people per group code, and what was left out or looks odd."""

    name: str
    path: Path
    people: dict[str, int]
    notes: tuple[str, ...]


def pair_key(codes: Iterable[str]) -> str:
    return "|".join(sorted(codes))


def baseline_names() -> list[str]:
    return imported_names("baselines")


def load_baseline(name: str) -> Baseline:
    if name not in baseline_names():
        mend = suggest(name, baseline_names())
        raise AuditError(tr("There is no baseline '{name}'; {mend}", name=name, mend=mend))
    path = _shipped_path(name) if _shipped_path(name).exists() else baseline_path(name)
    try:
        fields = json.loads(read_bytes(path))
        newer = fields.get("format", 1) > 1
    except (ValueError, AttributeError, TypeError):
        raise AuditError(tr("{path} is damaged; import the baseline again.", path=path)) from None
    if newer:
        raise AuditError(
            tr("{path} comes from a newer Emotion Audit; update the app to use it.", path=path)
        )
    return validate(fields, Baseline, str(path))


def baselines_by_instrument() -> dict[str, list[str]]:
    """The user's own readable baselines."""
    names = defaultdict(list)
    for name in baseline_names():
        if not _shipped_path(name).exists():
            with suppress(AuditError):
                names[load_baseline(name).instrument].append(name)
    return names


def check_baseline_name(name: str, replace: bool) -> None:
    check_name(name)
    if _shipped_path(name).exists():
        raise AuditError(
            tr("'{name}' is the name of a baseline that ships; choose another.", name=name)
        )
    if name in imported_names("corpora"):
        raise AuditError(tr("'{name}' is the name of a corpus; choose another.", name=name))
    if baseline_path(name).exists() and not replace:
        raise AuditError(
            tr("A baseline '{name}' exists; choose another name, or replace it.", name=name)
        )


def save_baseline(baseline: Baseline, path: Path | None = None) -> None:
    with replacing(path or baseline_path(baseline.name)) as scratch:
        scratch.write_text(baseline.model_dump_json() + "\n", encoding="utf-8")


def baseline_path(name: str) -> Path:
    return personal("baselines", f"{name}.json")


def _shipped_path(name: str) -> Path:
    return shipped("resources", "baselines", f"{name}.json")
