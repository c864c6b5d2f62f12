"""The user's imported logs, one JSON file each."""

from audit.documents import Document, Id
from audit.i18n import marked
from audit.library import JsonLibrary
from audit.studies.agents.episodes import Episode

FORMAT = 2


class Log(Document):
    """`markers` are the texts by which an observation showed that its step failed."""

    format: int = FORMAT
    name: Id
    source: str
    markers: list[str]
    episodes: list[Episode]


LOGS = JsonLibrary(
    kind=Log,
    folder="traces",
    newest_format=FORMAT,
    unknown=marked("There is no log '{name}'; {fix}"),
    none_yet=marked("There is no log '{name}'; import it with 'emotion-audit traces import'."),
    exists=marked("There is a log '{name}' already; choose another name, or replace it."),
    replace_question=marked("Replace the log '{name}'?"),
)
