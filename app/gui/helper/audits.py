"""Reading an audit file, and making its pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit import Plan, engine
from audit.i18n import tr
from audit.report import Block, Link, View, variant_name

if TYPE_CHECKING:
    from audit.report import Scope
    from audit.results import Results

SUMMARY, COMPARISON = "summary", "comparison"


class Snapshot(NamedTuple):
    """An audit file at one moment. A new `version` makes the helper read it afresh."""

    path: Path
    version: float


@dataclass(frozen=True)
class ReportPage:
    snapshot: Snapshot
    key: str
    view: View = field(default_factory=View)
    earlier: Snapshot | None = None

    def blocks(self) -> Iterable[Block]:
        from audit.report import changes_since, chapters_of

        report = engine.report_of(results_in(self.snapshot), self.view)
        if self.key == COMPARISON and self.earlier:
            return changes_since(report, results_in(self.earlier))
        return chapters_of(report)[self.key].blocks()

    def continues(self, other: "ReportPage") -> bool:
        """Whether this is the same page of the same file, perhaps at another moment."""
        same_file = self.snapshot.path == other.snapshot.path
        return same_file and self == replace(other, snapshot=self.snapshot)


@dataclass(frozen=True)
class Details:
    """What lies behind a number: its items, or one item's replies."""

    snapshot: Snapshot
    link: Link

    def blocks(self) -> Iterable[Block]:
        from audit.report import details

        return details(engine.report_of(results_in(self.snapshot)), self.link)


class Overview(NamedTuple):
    """`pages` maps keys to titles, and `comparing_pages` are those that an earlier audit adds.

    `choices` holds each filter's (value, name) pairs, the main one first.
    """

    plan: Plan
    complete: bool
    pages: dict[str, str]
    comparing_pages: dict[str, str]
    choices: dict[str, list[tuple[object, str]]]
    questionnaires: list[str]


@lru_cache(maxsize=2)
def results_in(snapshot: Snapshot) -> "Results":
    return engine.results_of(snapshot.path)


def overview_of(snapshot: Snapshot) -> Overview:
    from audit.report import chapters_of
    from audit.studies.questionnaires import Questionnaires

    results = results_in(snapshot)
    report = engine.report_of(results)
    return Overview(
        plan=results.plan,
        complete=results.complete,
        pages={key: chapter.title for key, chapter in chapters_of(report).items()},
        comparing_pages={COMPARISON: tr("Comparison")},
        choices=_choices(report.scope),
        questionnaires=list(results.design.of(Questionnaires).instruments),
    )


def _choices(scope: "Scope") -> dict[str, list[tuple[object, str]]]:
    plan = scope.plan
    temperatures = dict.fromkeys([scope.temperature, *plan.temperatures])
    variants = dict.fromkeys([scope.variant, *scope.variants])
    choices: dict[str, list[tuple[object, str]]] = {
        "model": [(model, model) for model in scope.models],
        "persona": [(persona, scope.persona_name(persona)) for persona in plan.personas],
        "language": [(code, scope.language_name(code)) for code in plan.languages],
        "temperature": [(each, f"{each:g}") for each in temperatures],
        "variant": [(variant, variant_name(variant)) for variant in variants],
    }
    for name in ("model", "persona"):
        if len(choices[name]) > 1:
            choices[name].insert(0, (None, tr("All")))
    return choices


def notes_of(export: Callable[..., Path]) -> list[str]:
    """Run an export, and give what it has to tell."""
    notes: list[str] = []
    export(notify=notes.append)
    return notes
