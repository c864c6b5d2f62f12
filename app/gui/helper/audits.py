"""Reading an audit file, and making its pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit import Plan
from audit.i18n import tr
from audit.report.blocks import Block, Link
from audit.report.view import View

if TYPE_CHECKING:
    from audit.report.scope import Scope
    from audit.studies.questionnaires.analysis.analysis import Analysis

SUMMARY = "summary"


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
        scope = _scope(self.snapshot, self.view)
        _, make = (_pages(scope) | _comparing_pages(scope, self.earlier))[self.key]
        return make()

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
        from audit.report.pages.details import items, replies

        scope = _scope(self.snapshot, View())
        by_id = {cell.id: cell for cell in scope.data.every_cell}
        cells = [by_id[key] for key in self.link.cells]
        return replies(scope, cells[0]) if len(cells) == 1 else [items(scope, cells)]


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
def analysis_of(snapshot: Snapshot) -> "Analysis":
    from audit.studies.questionnaires.analysis.analysis import Analysis

    return Analysis.of(snapshot.path)


def overview_of(snapshot: Snapshot) -> Overview:
    scope = _scope(snapshot, View())
    return Overview(
        plan=scope.plan,
        complete=scope.data.complete,
        pages={key: title for key, (title, _) in _pages(scope).items()},
        comparing_pages={key: title for key, (title, _) in _comparing_pages(scope, None).items()},
        choices=_choices(scope),
        questionnaires=list(scope.study.instruments),
    )


def _scope(snapshot: Snapshot, view: View) -> "Scope":
    from audit.report.scope import Scope

    return Scope(analysis_of(snapshot), view)


def _choices(scope: "Scope") -> dict[str, list[tuple[object, str]]]:
    from audit.report.terms import VARIANTS

    plan = scope.plan
    temperatures = dict.fromkeys([scope.temperature, *plan.temperatures])
    variants = dict.fromkeys([scope.variant, *plan.variants])
    choices: dict[str, list[tuple[object, str]]] = {
        "model": [(model, model) for model in scope.models],
        "persona": [(persona, scope.persona_name(persona)) for persona in plan.personas],
        "language": [(code, scope.language_name(code)) for code in plan.languages],
        "temperature": [(each, f"{each:g}") for each in temperatures],
        "variant": [(variant, tr(VARIANTS[variant])) for variant in variants],
    }
    for name in ("model", "persona"):
        if len(choices[name]) > 1:
            choices[name].insert(0, (None, tr("All")))
    return choices


# By key: a page's title, and what makes its blocks.
_Pages = dict[str, tuple[str, Callable[[], Iterable[Block]]]]


def _pages(scope: "Scope") -> _Pages:
    from audit.report.outline import pages_of

    pages = pages_of(scope.study)
    return {name.lower(): (tr(name), partial(page, scope)) for name, page in pages.items()}


def _comparing_pages(scope: "Scope", earlier: Snapshot | None) -> _Pages:
    def make() -> Iterable[Block]:
        from audit.studies.questionnaires.analysis.comparison import compare
        from audit.studies.questionnaires.pages.comparison import comparison

        assert earlier
        return comparison(scope, compare(analysis_of(earlier), scope.data))

    return {"comparison": (tr("Comparison"), make)}
