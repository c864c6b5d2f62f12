"""The user's imported logs, one JSON file each."""

import json
from pathlib import Path

from pydantic import ValidationError

from audit.documents import Document, Id, check_name, read_bytes
from audit.errors import AuditError, suggest
from audit.files import personal, replacing
from audit.i18n import tr
from audit.prompts.library import imported_names
from audit.studies.agents.episodes import Episode

FORMAT = 1


class Log(Document):
    """`markers` are the texts by which an observation showed that its step failed."""

    format: int = FORMAT
    name: Id
    source: str
    markers: list[str]
    episodes: list[Episode]


def log_names() -> list[str]:
    return imported_names("traces")


def log_path(name: str) -> Path:
    return personal("traces", f"{check_name(name)}.json")


def save_log(log: Log) -> Path:
    with replacing(log_path(log.name)) as scratch:
        scratch.write_text(log.model_dump_json(), encoding="utf-8")
    return log_path(log.name)


def load_log(name: str) -> Log:
    path = log_path(name)
    if not path.is_file():
        raise _not_imported(name)
    try:
        fields = json.loads(read_bytes(path))
        if fields["format"] > FORMAT:
            raise AuditError(
                tr("{path} comes from a newer Emotion Audit; update the app.", path=path)
            )
        return Log.model_validate({**fields, "name": name})
    except (ValueError, KeyError, TypeError, ValidationError) as error:
        raise AuditError(tr("{path} is damaged; import the log again.", path=path)) from error


def _not_imported(name: str) -> AuditError:
    if known := log_names():
        mend = suggest(name, known)
        return AuditError(tr("There is no log '{name}'; {mend}", name=name, mend=mend))
    return AuditError(
        tr("There is no log '{name}'; import it with 'emotion-audit traces import'.", name=name)
    )
