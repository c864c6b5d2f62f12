"""What was found about an agent, for its pages."""

from audit.report.scope import Scope
from audit.report.view import View
from audit.results.results import Results
from audit.studies.agents.analysis.analysis import AgentAnalysis


class AgentScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results, view)
        self.data = results.analysed(AgentAnalysis)

    @property
    def reader(self) -> str:
        """The model whose states were read."""
        return self.data.card.model if self.data.card else ""
