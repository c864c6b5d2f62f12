"""Taking the skills that evolution ended with into the user's library."""

from pathlib import Path

from audit.errors import AuditError
from audit.i18n import tr
from audit.store.contents import Contents
from audit.studies.agents.games.records import EVOLVED
from audit.studies.agents.routing.skills import SKILLS, SkillSet


def check_free(name: str) -> None:
    if SKILLS.personal_path(name).exists() or SKILLS.find(name):
        raise AuditError(tr("There are skills '{name}' already; choose another name.", name=name))


def save_evolved(stored: Contents, name: str) -> Path:
    rounds = stored.products_of(EVOLVED, SkillSet)
    if not rounds:
        raise AuditError(tr("{path} holds no finished round of evolution.", path=stored.path))
    check_free(name)
    SKILLS.save(name, rounds[max(rounds, key=int)])
    return SKILLS.personal_path(name)
