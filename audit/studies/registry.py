"""Which studies there are. The first is the main one, and a later one may build on an earlier."""

from audit.i18n import marked
from audit.registry import Registry
from audit.studies import agents, corpora, dialogues, probes, questionnaires, writing
from audit.study import Study

STUDIES: Registry[Study] = Registry(
    marked("There is no study '{key}'; {fix}"),
    {
        "questionnaires": questionnaires.STUDY,
        "writing": writing.STUDY,
        "corpora": corpora.STUDY,
        "probes": probes.STUDY,
        "agents": agents.STUDY,
        "dialogues": dialogues.STUDY,
    },
)
