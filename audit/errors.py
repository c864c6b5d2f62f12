"""The one error that reaches users, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class AuditError(Exception):
    """Something the user can mend. The message names the cause and the mend."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The mend for an unknown name: the nearest known one, or else the list."""
    names = list(known)
    if nearest := get_close_matches(wrong.casefold(), names, n=1, cutoff=0.65):
        return f"did you mean '{nearest[0]}'?"
    if not names:
        return "there are none to choose from."
    return f"use one of: {', '.join(names[:15])}{', …' if len(names) > 15 else '.'}"
