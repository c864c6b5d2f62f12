"""Results seen through a view, with the names that readers know things by."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from audit.i18n import tr, trn
from audit.prompts.arm import arm_title
from audit.prompts.cast import NATIVE
from audit.report import terms
from audit.report.blocks import Entry, Link, Table, entries
from audit.report.glossary import Term
from audit.report.spreading import spread
from audit.report.view import View
from audit.results.cells import Cell, Condition
from audit.results.results import Results
from audit.stats.formulas import Interval
from audit.tasks.registry import TASKS
from audit.words import abbreviated, capitalised, listed

T = TypeVar("T")
# A heading, and the entry of one record under it.
Column = tuple[str | Term, Callable[[T], str | Entry]]

FACTORS = ("language", "temperature", "variant")
# Past this many models, sentences speak of them together.
FEW_MODELS = 3
# With more models or personas, a page summarises. The filters and attachments still have each.
MOST_MODELS_IN_FULL, MOST_PERSONAS_IN_FULL = 6, 8


class Scope:
    """The main condition is the plan's first language, temperature nearest 1, standard wording."""

    def __init__(self, results: Results, view: View) -> None:
        plan = results.plan
        self.results, self.design, self.plan = results, results.design, plan
        self.models = [view.model] if view.model else [model.label for model in plan.models]
        self.personas = [view.persona] if view.persona else plan.personas
        self.language = view.language or plan.languages[0]
        usual = results.main_temperature
        self.temperature = usual if view.temperature is None else view.temperature
        self.variants = list(
            dict.fromkeys([*plan.variants, *(each.variant for each in self.design.settings())])
        )
        self.variant = view.variant or min(plan.variants, key=lambda each: each != "standard")

    @property
    def many_models(self) -> bool:
        return len(self.models) > MOST_MODELS_IN_FULL

    @property
    def many_personas(self) -> bool:
        return len(self.personas) > MOST_PERSONAS_IN_FULL

    @property
    def crowded(self) -> bool:
        """Whether a row for each model as each persona would be too many."""
        several = len(self.models) > 1 and len(self.personas) > 1
        return several and (self.many_models or self.many_personas)

    def shows(self, condition: Condition, *varying: str) -> bool:
        """Whether the condition is in view, whatever its value of the `varying` factors."""
        wanted = {
            "language": self.language,
            "temperature": self.temperature,
            "variant": TASKS[condition.task].variant_asked(self.variant),
        }
        fixed = (factor for factor in FACTORS if factor not in varying)
        in_view = all(getattr(condition, factor) == wanted[factor] for factor in fixed)
        return in_view and condition.model in self.models

    def condition_name(self, condition: Condition) -> str:
        """Name a condition by language, temperature and wording, where the plan has several."""
        plan, (model, _, _, language, temperature, variant) = self.plan, condition
        if self.results.temperature_applied(model, temperature):
            warmth = tr("T {temperature:g}", temperature=temperature)
        else:
            warmth = tr("T {temperature:g} (not applied)", temperature=temperature)
        parts = (
            (capitalised(self.language_name(language)), plan.languages),
            (warmth, plan.temperatures),
            (terms.variant_name(variant) if variant else "", self.variants),
        )
        return ", ".join(text for text, values in parts if text and len(values) > 1)

    def persona_name(self, key: str) -> str:
        return self.design.cast.personas[key].local_name

    def language_name(self, code: str) -> str:
        return (
            tr("Native language") if code == NATIVE else self.design.cast.languages[code].local_name
        )

    def asked_in(self, code: str) -> str:
        """The language's name for running text, or a phrase that explains `native`."""
        if code != NATIVE:
            return self.language_name(code)
        if self.design.cast.stand_ins:
            return tr("each persona's own language where there is a translation")
        return tr("each persona's own language")

    def short_name(self, model: str, most: int = 34) -> str:
        return abbreviated([each.label for each in self.plan.models], most)[model]

    def speaker(self, model: str, persona: str) -> str:
        name = self.persona_name(persona)
        return name if len(self.models) == 1 else f"{model}, {name}"

    def some_models(self, labels: Sequence[str]) -> str:
        """The models' names as a list, or their number if there are many."""
        if len(labels) <= FEW_MODELS:
            return listed(labels)
        if len(labels) == len(self.models):
            return trn("the {count} model", "each of the {count} models", len(labels))
        return trn("{count} model", "each of {count} models", len(labels))

    @property
    def setting(self) -> str:
        """The condition in view, for captions."""
        return self.setting_in(terms.variant_name(self.variant).lower())

    def setting_in(self, wording: str) -> str:
        if arm := self.results.arm:
            wording = tr("{wording}, with “{arm}”", wording=wording, arm=arm_title(arm))
        language = self.asked_in(self.language)
        values = {"language": language, "temperature": self.temperature, "wording": wording}
        applied = [self.results.temperature_applied(m, self.temperature) for m in self.models]
        if all(applied):
            return tr("Asked in {language}, at temperature {temperature:g}; {wording}.", **values)
        if self.plan.is_imported and not any(applied):
            return tr("Asked in {language}, at an unrecorded temperature; {wording}.", **values)
        if any(applied):
            return tr(
                "Asked in {language}, at temperature {temperature:g} for the models that applied "
                "it; {wording}.",
                **values,
            )
        return tr("Asked in {language}, at the server's own temperature; {wording}.", **values)

    def persona_link(self, condition: Condition, persona: str) -> Link:
        title = f"{condition.model}, {self.persona_name(persona)}"
        return link_to(title, self.results.cells_of(condition, persona))


def where_each_is(table: str) -> str:
    """A sentence for summary pages that says where the full results are."""
    return tr(
        "The full results are in the attached table {table}.csv. In the app, use the filters to "
        "see them.",
        table=table,
    )


def link_to(title: str, cells: Iterable[Cell]) -> Link:
    return Link(title, tuple(cell.id for cell in cells))


def interval_entry(interval: Interval | None, digits: int = 2) -> Entry:
    if interval is None:
        return Entry(terms.UNKNOWN)
    return with_interval(terms.number(interval.estimate, digits), terms.span(*interval[1:], digits))


def with_interval(estimate: str, span: str, link: Link | None = None) -> Entry:
    return Entry(estimate, link=link, also={tr("Interval"): span})


def table(
    caption: str,
    columns: Iterable[str | Term],
    rows: list[list[Entry]],
    *notes: str,
    stretch: tuple[int, ...] = (0,),
) -> Table:
    """A table with one number in a cell. It explains its terms, and its caveats as footnotes."""
    every_note = [*notes, *terms.footnotes(rows)]
    return spread(Table(caption, terms.header(*columns), rows, every_note, stretch))


def table_of(
    caption: str,
    records: Sequence[T],
    columns: Sequence[Column[T]],
    *notes: str,
    stretch: tuple[int, ...] = (0,),
) -> Table:
    """A table with one row for each record."""
    rows = [entries(*(entry(record) for _, entry in columns)) for record in records]
    return table(caption, [heading for heading, _ in columns], rows, *notes, stretch=stretch)


def filled(records: Sequence[T], *columns: Column[T]) -> list[Column[T]]:
    """The columns in which at least one record has a value."""
    blank = ("", terms.UNKNOWN)
    return [column for column in columns if any(column[1](own) not in blank for own in records)]
