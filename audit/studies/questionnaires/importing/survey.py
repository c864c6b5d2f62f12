"""One survey file on its way to a baseline. The wizard, the command line and the API all use it."""

from pathlib import Path

from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.library import INSTRUMENTS
from audit.studies.questionnaires.baseline import Baseline
from audit.studies.questionnaires.importing.answers import read_answers
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.mapping import SurveyMapping
from audit.studies.questionnaires.importing.proposal import Proposal, propose
from audit.studies.questionnaires.importing.summary import Summary, summarise, tests_between
from audit.tabular.drafts import ask_for_review, uncertainty
from audit.tabular.limits import Overrides
from audit.tabular.reading import read_table


class Survey:
    def __init__(self, path: Path, instrument: str, overrides: Overrides | None = None) -> None:
        self._key, self.instrument = instrument, INSTRUMENTS.load(instrument)
        self.lexicon = Lexicon(instrument, self.instrument)
        self.table = read_table(path, overrides or Overrides())

    def propose(self) -> Proposal:
        return propose(self.table, self.lexicon)

    def certain_mapping(self) -> SurveyMapping:
        """The guess. If it has doubts, it is written as a draft and an error says what to check."""
        mapping, doubts = self.propose()
        if doubts:
            raise self.ask_for_review(mapping, uncertainty(doubts))
        return mapping

    def preview(self, mapping: SurveyMapping) -> Summary:
        summary = summarise(read_answers(self.table, self.lexicon, mapping), self.instrument)
        summary.notes[:0] = self.table.notes
        summary.details.extend(self.table.told)
        return summary

    def baseline(self, summary: Summary, name: str, source: str | None = None) -> Baseline:
        answered = {item for group in summary.groups.values() for item in group.counts}
        return Baseline(
            name=name,
            instrument=self._key,
            source=source or tr("Imported from {files}", files=self.table.path.name),
            notes=summary.notes,
            options={
                item: each for item, each in self.instrument.items.items() if item in answered
            },
            groups=summary.groups,
            tests=tests_between(summary, self.instrument),
        )

    def ask_for_review(self, mapping: SurveyMapping, question: str) -> AuditError:
        blanks = dict.fromkeys(self.instrument.items, "")
        draft = mapping.model_copy(update={"items": blanks | mapping.items})
        note = tr("Empty items and groups are left out.")
        return ask_for_review(self.table, draft, question, note)
