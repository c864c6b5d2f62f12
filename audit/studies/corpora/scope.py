"""The corpora's results seen through a view."""

from audit.i18n import tr
from audit.report.blocks import Link
from audit.report.scope import Scope, link_to
from audit.report.view import View
from audit.results.results import Results
from audit.studies.corpora.analysis.analysis import CorpusAnalysis
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.corpus import LABELS


class CorpusScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results, view)
        self.data = results.analysed(CorpusAnalysis)
        self.corpora = self.data.corpora

    def ratings(self) -> list[Rating]:
        return [
            each
            for each in self.data.ratings
            if self.shows(each.condition) and each.persona in self.personas
        ]

    def scored(self) -> list[Rating]:
        return [each for each in self.ratings() if each.has_scores]

    def answerer_name(self, rating: Rating) -> str:
        model = rating.condition.model
        if len(self.plan.personas) == 1:
            return model
        return tr("{model} as {persona}", model=model, persona=self.persona_name(rating.persona))

    def rating_name(self, rating: Rating) -> str:
        name = f"{rating.corpus.name}: {rating.condition.model}"
        if len(self.plan.personas) == 1:
            return name
        return f"{name}, {self.persona_name(rating.persona)}"


def emotion_link(rating: Rating, emotion: str) -> Link:
    cells = [cell for (_, asked), cell in rating.cells.items() if asked in (emotion, LABELS)]
    title = tr(
        "{model} on {corpus}, {emotion}",
        model=rating.condition.model,
        corpus=rating.corpus.name,
        emotion=emotion,
    )
    return link_to(title, cells)
