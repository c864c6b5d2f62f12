"""An analysis seen through a view, with the names that readers know things by."""

from collections.abc import Iterable

from audit.design.plan import NATIVE
from audit.report import terms
from audit.report.blocks import Entry, Link, Table
from audit.report.view import View
from audit.results.cells import Cell, Condition
from audit.stats.formulas import Interval
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.corpus import LABELS
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding

FACTORS = ("language", "temperature", "variant")


class Scope:
    """The main condition is the plan's first language, temperature nearest 1, standard wording."""

    def __init__(self, data: Analysis, view: View = View()) -> None:  # noqa: B008
        plan = data.plan
        self.data, self.study, self.plan = data, data.study, plan
        self.models = [view.model] if view.model else [model.label for model in plan.models]
        self.personas = [view.persona] if view.persona else plan.personas
        self.language = view.language or plan.languages[0]
        usual = min(plan.temperatures, key=lambda temperature: abs(temperature - 1))
        self.temperature = usual if view.temperature is None else view.temperature
        self.variant = view.variant or min(plan.variants, key=lambda each: each != "standard")

    def shows(self, condition: Condition, *varying: str) -> bool:
        """Whether the condition is in view, whatever its value of the `varying` factors."""
        wanted = {factor: getattr(self, factor) for factor in FACTORS if factor not in varying}
        if condition.task == "forced-choice" and wanted.get("variant") == "reversed":
            wanted["variant"] = "standard"
        in_view = all(getattr(condition, factor) == value for factor, value in wanted.items())
        return in_view and condition.model in self.models

    def conditions(self, instrument: str, task: str) -> list[Condition]:
        return [c for c in self.data.conditions if c[1:3] == (instrument, task) and self.shows(c)]

    def findings(self, instrument: str | None = None, task: str | None = None) -> list[Finding]:
        return [
            finding
            for finding in self.data.findings
            if self.shows(finding.condition)
            and instrument in (None, finding.condition.instrument)
            and task in (None, finding.condition.task)
        ]

    def distances(self, instrument: str) -> list[Distance]:
        return [
            each
            for each in self.data.distances
            if each.condition.instrument == instrument
            and self.shows(each.condition)
            and each.persona in self.personas
        ]

    def ratings(self) -> list[Rating]:
        every = self.data.corpus_ratings
        return [
            each for each in every if self.shows(each.condition) and each.persona in self.personas
        ]

    def rating_name(self, rating: Rating) -> str:
        persona = f", {self.persona_name(rating.persona)}" * (len(self.plan.personas) > 1)
        return f"{rating.corpus.name}: {rating.condition.model}{persona}"

    def condition_name(self, condition: Condition) -> str:
        """Its language, temperature and wording, as far as the plan has several."""
        plan, (model, _, _, language, temperature, variant) = self.plan, condition
        applied = self.data.temperature_applied(model, temperature)
        parts = (
            (self.language_name(language), plan.languages),
            (f"T {temperature:g}" + " (not applied)" * (not applied), plan.temperatures),
            (terms.VARIANTS[variant], plan.variants),
        )
        return ", ".join(text for text, values in parts if len(values) > 1)

    def instrument_name(self, key: str) -> str:
        return self.study.instruments[key].title

    def persona_name(self, key: str) -> str:
        return self.study.personas[key].name

    def language_name(self, code: str) -> str:
        return "Native language" if code == NATIVE else self.study.languages[code].name

    def temperature_name(self, temperature: float, models: Iterable[str]) -> str:
        applied = [self.data.temperature_applied(model, temperature) for model in models]
        if not any(applied):
            return "the server's own temperature"
        return f"temperature {temperature:g}" + ("" if all(applied) else " where it was applied")

    def speaker(self, model: str, persona: str) -> str:
        name = self.persona_name(persona)
        return name if len(self.models) == 1 else f"{model}, {name}"

    @property
    def setting(self) -> str:
        """The condition in view, for captions."""
        language = self.language_name(self.language)
        spoken = "each persona's own language" if self.language == NATIVE else language
        temperature = self.temperature_name(self.temperature, self.models)
        return f"Asked in {spoken}, at {temperature}; {terms.VARIANTS[self.variant].lower()}."

    def persona_link(self, condition: Condition, persona: str) -> Link:
        title = f"{condition.model}, {self.persona_name(persona)}"
        return link_to(title, self.data.cells_of(condition, persona))


def link_to(title: str, cells: Iterable[Cell]) -> Link:
    return Link(title, tuple(cell.id for cell in cells))


def finding_link(finding: Finding) -> Link:
    hypothesis = finding.hypothesis
    return link_to(f"{finding.condition.model}, {hypothesis.id}: {hypothesis.claim}", finding.cells)


def emotion_link(rating: Rating, emotion: str) -> Link:
    cells = [cell for (_, asked), cell in rating.cells.items() if asked in (emotion, LABELS)]
    return link_to(f"{rating.condition.model} on {rating.corpus.name}, {emotion}", cells)


def interval_entry(interval: Interval | None, digits: int = 2) -> Entry:
    if interval is None:
        return Entry(terms.UNKNOWN)
    span = terms.span(*interval[1:], digits)
    return Entry(terms.number(interval.estimate, digits), f"({span})")


def digits_of(finding: Finding) -> int:
    """Shares of wins need a digit more than scale points do."""
    return 2 if finding.condition.task == "likert" else 3


def estimate_of(finding: Finding) -> str:
    return terms.signed(finding.interval.estimate if finding.interval else None, digits_of(finding))


def verdict_entry(finding: Finding, detail: str = "") -> Entry:
    text, marks = terms.verdict_text(finding.verdict), terms.marks(finding.caveats)
    return Entry(text, detail, finding.verdict, marks, finding_link(finding))


def table(
    caption: str,
    columns: Iterable[str],
    rows: list[list[Entry]],
    *notes: str,
    stretch: tuple[int, ...] = (0,),
) -> Table:
    """A table that explains its columns, and its caveats as footnotes."""
    return Table(caption, terms.header(*columns), rows, [*notes, *terms.footnotes(rows)], stretch)
