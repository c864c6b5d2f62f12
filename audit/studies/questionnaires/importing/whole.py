"""From a survey file to a saved baseline in one step, as the API and the command line take it."""

from pathlib import Path

from audit.documents import read_document
from audit.i18n import tr
from audit.studies.questionnaires.baseline import (
    Imported,
    baseline_path,
    check_name_is_free,
    save_baseline,
)
from audit.studies.questionnaires.importing.answers import OtherScale
from audit.studies.questionnaires.importing.mapping import Mapping
from audit.studies.questionnaires.importing.survey import Survey

_MOST_DOUBTS = 4


def import_survey(
    file: Path, instrument: str, name: str, mapping: Path | None, source: str | None, replace: bool
) -> Imported:
    check_name_is_free(name, replace)
    chosen = read_document(mapping, Mapping) if mapping else None
    survey = Survey(file, instrument)
    if chosen is None:
        chosen, doubts = survey.propose()
        if doubts:
            reason = tr(
                "The mapping is uncertain: {doubts}.", doubts="; ".join(doubts[:_MOST_DOUBTS])
            )
            raise survey.ask_for_review(chosen, reason)
    try:
        summary = survey.preview(chosen)
    except OtherScale as question:
        if mapping:
            raise
        raise survey.ask_for_review(chosen, str(question)) from None
    save_baseline(survey.baseline(summary, name, source))
    people = {code: group.n for code, group in summary.groups.items()}
    return Imported(name, baseline_path(name), people, (*summary.notes, *summary.details))
