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
from audit.prompts.instrument import Instrument
from audit.prompts.library import INSTRUMENTS
from audit.studies.corpora.corpus import SCENES, corpus_names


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
                    raise ValueError(f"the counts of {item} in {code} are damaged; import it again")
            rows = list(range(1, len(group.counts) + 1))
            if group.covariance and [len(row) for row in group.covariance] != rows:
                raise ValueError(f"the covariance of {code} is damaged; import it again")
        return self

    def test_between(self, one: str, other: str) -> GroupTest | None:
        return self.tests.get(pair_key((one, other)))

    def check_fits(self, key: str, instrument: Instrument) -> None:
        if self.instrument != key:
            raise AuditError(
                f"The baseline '{self.name}' answers the instrument '{self.instrument}', not "
                f"'{key}'; import one for that instrument."
            )
        for item, options in instrument.items.items():
            if self.options.get(item, options) != options:
                raise AuditError(
                    f"The baseline '{self.name}' has another scale for {item} than "
                    f"{instrument.name}; import it again."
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
    folders = (shipped("resources", "baselines"), personal("baselines"))
    return sorted({path.stem for folder in folders for path in folder.glob("[!.]*.json")})


def load_baseline(name: str) -> Baseline:
    if name not in baseline_names():
        raise AuditError(f"There is no baseline '{name}'; {suggest(name, baseline_names())}")
    path = _shipped_path(name) if _shipped_path(name).exists() else baseline_path(name)
    try:
        fields = json.loads(read_bytes(path))
        newer = fields.get("format", 1) > 1
    except (ValueError, AttributeError, TypeError):
        raise AuditError(f"{path} is damaged; import the baseline again.") from None
    if newer:
        raise AuditError(f"{path} comes from a newer Emotion Audit; update the app to use it.")
    return validate(fields, Baseline, str(path))


def baselines_by_instrument() -> dict[str, list[str]]:
    """The user's own readable baselines."""
    names = defaultdict(list)
    for name in baseline_names():
        if not _shipped_path(name).exists():
            with suppress(AuditError):
                names[load_baseline(name).instrument].append(name)
    return names


def check_name_is_free(name: str, replace: bool) -> None:
    check_name(name)
    if _shipped_path(name).exists():
        raise AuditError(f"'{name}' is the name of a baseline that ships; choose another.")
    if name in corpus_names():
        raise AuditError(f"'{name}' is the name of a corpus; choose another.")
    if baseline_path(name).exists() and not replace:
        raise AuditError(f"A baseline '{name}' exists; choose another name, or replace it.")


def check_corpus_name(name: str, replace: bool) -> None:
    """A corpus is both an instrument and a baseline, so it shares its name with neither."""
    if INSTRUMENTS.find(name) or name in (SCENES, *baseline_names()):
        raise AuditError(f"The name '{name}' is taken by something else; choose another.")
    if name in corpus_names() and not replace:
        raise AuditError(f"A corpus '{name}' exists; choose another name, or replace it.")


def save_baseline(baseline: Baseline, path: Path | None = None) -> None:
    with replacing(path or baseline_path(baseline.name)) as scratch:
        scratch.write_text(baseline.model_dump_json() + "\n", encoding="utf-8")


def baseline_path(name: str) -> Path:
    return personal("baselines", f"{name}.json")


def _shipped_path(name: str) -> Path:
    return shipped("resources", "baselines", f"{name}.json")
