"""What the helper process does with audit files. It hands back plain data only.

The window imports this module just to name its functions, so each imports the engine late.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit import Plan
from audit.files import replacing
from audit.report.blocks import Block, Chart, Link, Rendered
from audit.report.view import View

if TYPE_CHECKING:
    from audit.studies.probes.residual import OpenModel
    from audit.studies.questionnaires.analysis.analysis import Analysis

COMPARISON = "Comparison"
LOOKS = ("directions", "text", "conversation")

# The one model that was last looked into.
_models: dict[tuple[str, str], "OpenModel"] = {}


class Snapshot(NamedTuple):
    """An audit file at one moment. A new `version` makes the helper read it afresh."""

    path: Path
    version: float


class Page(NamedTuple):
    snapshot: Snapshot
    title: str
    view: View = View()
    earlier: Snapshot | None = None


class Look(NamedTuple):
    """A look inside a model by its directions. `kind` is one of LOOKS."""

    probes: str
    kind: str
    text: str
    emotion: str
    version: float


@dataclass(frozen=True)
class Figure:
    """A chart without its drawing, which stays in the helper."""

    key: str
    caption: str


class Overview(NamedTuple):
    """`choices` holds each filter's (value, name) pairs, the main one first."""

    plan: Plan
    complete: bool
    pages: list[str]
    choices: dict[str, list[tuple[object, str]]]
    questionnaires: list[str]


@lru_cache(maxsize=2)
def _analysis(snapshot: Snapshot) -> "Analysis":
    from audit.studies.questionnaires.analysis.analysis import Analysis

    return Analysis.of(snapshot.path)


@lru_cache(maxsize=2)
def _blocks(page: Page | Look) -> list[Block]:
    from audit.studies.questionnaires.analysis.comparison import compare
    from audit.studies.questionnaires.pages.comparison import comparison

    from audit.report.outline import pages_of
    from audit.report.scope import Scope

    if isinstance(page, Look):
        return _inside(page)
    scope = Scope(_analysis(page.snapshot), page.view)
    if page.title == COMPARISON and page.earlier:
        return list(comparison(scope, compare(_analysis(page.earlier), scope.data)))
    return list(pages_of(scope.study)[page.title](scope))


def _inside(look: Look) -> list[Block]:
    from audit.studies.probes import reading
    from audit.studies.probes.library import load_probes
    from audit.studies.probes.pages import readings

    probes = load_probes(look.probes)
    card = probes.card
    if look.kind == "directions":
        return list(readings.directions(card))
    if (key := (card.model, card.revision)) not in _models:
        _models.clear()
        _models[key] = reading.open_model(card, False, lambda _: None)
    if look.kind == "text":
        read = reading.heat_map(probes, _models[key], look.text)
        return list(readings.heat_map(card, read, look.emotion))
    turns = reading.trajectory(probes, _models[key], look.text)
    return list(readings.trajectory(card, turns, look.emotion))


def overview(snapshot: Snapshot) -> Overview:
    from audit.report.outline import pages_of
    from audit.report.scope import Scope
    from audit.report.terms import VARIANTS

    scope = Scope(_analysis(snapshot))
    plan = scope.plan
    temperatures = dict.fromkeys([scope.temperature, *plan.temperatures])
    choices: dict[str, list[tuple[object, str]]] = {
        "model": [(model, model) for model in scope.models],
        "persona": [(persona, scope.persona_name(persona)) for persona in plan.personas],
        "language": [(code, scope.language_name(code)) for code in plan.languages],
        "temperature": [(each, f"{each:g}") for each in temperatures],
        "variant": [(v, VARIANTS[v]) for v in dict.fromkeys([scope.variant, *plan.variants])],
    }
    for name in ("model", "persona"):
        if len(choices[name]) > 1:
            choices[name].insert(0, (None, "All"))
    pages, questionnaires = list(pages_of(scope.study)), list(scope.study.instruments)
    return Overview(plan, scope.data.complete, pages, choices, questionnaires)


def blocks_of(page: Page | Look) -> list[Block | Figure]:
    return [Figure(b.key, b.caption) if isinstance(b, Chart) else b for b in _blocks(page)]


def details(snapshot: Snapshot, link: Link) -> list[Block | Figure]:
    from audit.report.pages import details as page
    from audit.report.scope import Scope

    scope = Scope(_analysis(snapshot))
    by_id = {cell.id: cell for cell in scope.data.every_cell}
    cells = [by_id[key] for key in link.cells]
    return list(page.replies(scope, cells[0])) if len(cells) == 1 else [page.items(scope, cells)]


def draw(page: Page | Look, key: str, dark: bool, dpi: float, kind: str = "png") -> Rendered:
    from audit.report.canvas import DARK, LIGHT, render

    chart = next(b for b in _blocks(page) if isinstance(b, Chart) and b.key == key)
    return render(chart, kind, DARK if dark else LIGHT, dpi)


def save_figure(page: Page | Look, key: str, path: Path) -> Path:
    with replacing(path) as scratch:
        scratch.write_bytes(draw(page, key, False, 300, path.suffix[1:].lower()).image)
    return path


def attach(path: Path, baseline: str) -> None:
    import audit

    audit.open_audit(path).attach(baseline)


def export_labels(snapshot: Snapshot, path: Path) -> Path:
    from audit.report.spreadsheets import write_calibrated

    return write_calibrated(_analysis(snapshot), path)
