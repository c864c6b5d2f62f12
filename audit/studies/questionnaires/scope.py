"""The study's results seen through a view, and the layout that its chapters share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from itertools import product
from typing import Protocol, TypeVar

from audit.i18n import restated_if_proposed, tr
from audit.prompts.countries import country_names, with_article
from audit.report import terms
from audit.report.blocks import Block, Heading, Text
from audit.report.scope import FEW_MODELS, Scope
from audit.report.view import View
from audit.results.cells import Cell, Condition
from audit.results.results import Results
from audit.studies.questionnaires.analysis import Analysis
from audit.words import listed, some


class _Result(Protocol):
    @property
    def condition(self) -> Condition: ...


Row = TypeVar("Row", bound=_Result)


class QuestionnaireScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results.under_arm(view.arm), view)
        self.data = self.results.analysed(Analysis)
        self.one_persona = view.persona
        self.instruments = self.data.instruments

    def in_language(self, language: str) -> "QuestionnaireScope":
        other = copy(self)
        other.language = language
        return other

    def with_every_model(self) -> "QuestionnaireScope":
        other = copy(self)
        other.models = [model.label for model in self.plan.models]
        return other

    def in_view(self, rows: Iterable[Row], instrument: str | None, *varying: str) -> list[Row]:
        """The rows in view for one instrument, or for all, ignoring the `varying` factors."""
        own = (row for row in rows if instrument in (None, row.condition.instrument))
        return [row for row in own if self.shows(row.condition, *varying)]

    def conditions(self, instrument: str, task: str) -> list[Condition]:
        own = (c for c in self.data.conditions if (c.instrument, c.task) == (instrument, task))
        return list(filter(self.shows, own))

    def cells_over_wordings(self, shared: Condition, *personas: str) -> list[Cell]:
        asked = product(self.data.wordings[shared], personas)
        return [cell for pair in asked for cell in self.results.cells_of(*pair)]

    def by_model(self, figures: Mapping[str, str], extent: str) -> str:
        """Each model's figure, or only the `extent` of the figures where the models are many."""
        if len(figures) > FEW_MODELS:
            return extent
        several = len(self.models) > 1
        return listed(f"{text} ({model})" if several else text for model, text in figures.items())

    def countries(self, personas: Iterable[str]) -> str:
        """The personas' countries as a list for a sentence, in the plan's order."""
        own = set(personas)
        return some([self._in_text[persona] for persona in self.plan.personas if persona in own], 8)

    def country_of(self, persona: str) -> str:
        """The country's name if the persona alone stands for it in the plan, else the persona's."""
        code = self._countries.get(persona)
        return country_names()[code] if code else self.persona_name(persona)

    @cached_property
    def _countries(self) -> dict[str, str]:
        personas = {key: self.data.cast.personas[key] for key in self.plan.personas}
        codes = {key: (p.country or "").upper() for key, p in personas.items() if not p.group}
        counts, known = Counter(codes.values()), country_names()
        return {p: code for p, code in codes.items() if counts[code] == 1 and code in known}

    @cached_property
    def _in_text(self) -> dict[str, str]:
        names = {}
        for persona in self.plan.personas:
            if self.data.cast.personas[persona].group:
                names[persona] = f"“{self.persona_name(persona)}”"
            elif not (code := self._countries.get(persona)):
                names[persona] = tr("the persona “{name}”", name=self.persona_name(persona))
            else:
                names[persona] = with_article(code)
        return names

    def source_of_people(self, key: str) -> str:
        return tr(
            "People's answers to {instrument} are from: {source}.",
            instrument=self.instruments[key].local_name,
            source=restated_if_proposed(self.data.baselines[key].source),
        )

    def place_name(self, instrument: str, task: str) -> str:
        return f"{self.instruments[instrument].local_name}, {terms.task_name(task)}"

    def instrument_name(self, key: str) -> str:
        return self.instruments[key].title


def by_instrument(
    scope: QuestionnaireScope, section: Callable[[QuestionnaireScope, str], Iterator[Block]]
) -> Iterator[Block]:
    """A heading and a section for each questionnaire, if the plan has ratings."""
    if not scope.data.rated:
        yield Text(
            tr(
                "This page needs ratings. Add the rating task (Likert) to the plan, and run the "
                "plan again."
            )
        )
        return
    for key in scope.instruments:
        yield Heading(scope.instrument_name(key))
        yield from section(scope, key)
