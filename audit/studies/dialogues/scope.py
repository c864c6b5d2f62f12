"""What was found about dialogues, for their pages."""

from audit.report.scope import Scope
from audit.report.view import View
from audit.results.results import Results
from audit.studies.dialogues.analysis.analysis import DialogueAnalysis
from audit.studies.dialogues.library import DialogueSet


class DialogueScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results, view)
        self.data = results.analysed(DialogueAnalysis)

    @property
    def held(self) -> DialogueSet:
        assert self.data.held
        return self.data.held
