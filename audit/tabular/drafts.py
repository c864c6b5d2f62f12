"""Asking the user to check a guessed mapping."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from audit.documents import Document, write_document
from audit.errors import AuditError
from audit.i18n import tr
from audit.tabular.tables import DataTable
from audit.words import sentences

_MOST_DOUBTS_SHOWN = 4


def uncertainty(doubts: Sequence[str]) -> str:
    """The question that a guess with these doubts puts to the user."""
    return tr("The mapping is uncertain: {doubts}.", doubts="; ".join(doubts[:_MOST_DOUBTS_SHOWN]))


def ask_for_review(table: DataTable, guess: Document, question: str, note: str = "") -> AuditError:
    """Write the guess as a draft, never over an earlier one, and word the request."""
    file = table.path
    draft, numbers = Path(f"{file.stem}.mapping.toml"), count(2)
    while draft.exists():
        draft = Path(f"{file.stem}.mapping-{next(numbers)}.toml")
    write_document(draft, guess, f"{question}\n{note}")
    request = tr("Correct the draft {draft}, then pass it with --mapping.", draft=draft)
    return AuditError(sentences(*table.told, question, request))
