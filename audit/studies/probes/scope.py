"""What was found inside the models, seen through a view."""

from audit.report.scope import Scope
from audit.report.view import View
from audit.results.results import Results
from audit.studies.probes.analysis.analysis import ProbeAnalysis


class ProbeScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results, view)
        self.data = results.analysed(ProbeAnalysis)
        self.cards, self.instruments = self.data.cards, self.data.answers.instruments
