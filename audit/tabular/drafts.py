"""Asking the user to check a guessed mapping."""

from pathlib import Path

from audit.documents import Document, write_document
from audit.errors import AuditError


def ask_for_review(file: Path, guess: Document, question: str, note: str = "") -> AuditError:
    """Write the guess as a draft, never over an earlier one, and word the request."""
    drafts = (Path(f"{file.stem}.mapping{f'-{n}' if n > 1 else ''}.toml") for n in range(1, 10_000))
    draft = next(path for path in drafts if not path.exists())
    write_document(draft, guess, f"{question}\n{note}")
    return AuditError(f"{question} Correct the draft {draft}, then pass it with --mapping.")
