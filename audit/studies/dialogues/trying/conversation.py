"""A pasted conversation, and who replies to whom."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.studies.dialogues.limits import MOST_DRAFTS
from audit.studies.probes import turns_in
from audit.tabular.spelling import folded
from audit.words import printable

MOST_CHARACTERS = 1_000_000

_ALIASES = dict.fromkeys(("user", "client", "cliente"), "customer") | dict.fromkeys(
    ("assistant", "support", "agente"), "agent"
)


class Said(NamedTuple):
    speaker: str
    text: str


class Conversation(NamedTuple):
    """Each of the `drafts` is the `replier`'s next turn, which the `listener` then answers."""

    turns: list[Said]
    drafts: list[str]
    replier: str
    listener: str


def conversation_in(
    text: str, drafts: Sequence[str], roles: Sequence[str], listener: str | None = None
) -> Conversation:
    """Parse a pasted conversation. The `listener` is whoever spoke last, unless one is named."""
    replies = list(filter(None, map(_tidy, drafts)))
    _check_size(text, replies)
    known = {folded(role): role for role in roles}
    known = {alias: known[role] for alias, role in _ALIASES.items() if role in known} | known
    pasted = [turn for turn in turns_in(text, known) if turn.speaker.lower() != "system"]
    if re.match(r'\s*\[?\s*{\s*"', text) and not any(turn.speaker for turn in pasted):
        raise AuditError(
            tr(
                "The conversation is not a list of JSON messages with 'role' and 'content'; fix "
                "the JSON."
            )
        )
    if not pasted:
        raise AuditError(
            tr("The conversation is empty; write one line for each turn, like “Name: words”.")
        )
    # Unnamed speakers take turns, and the last is the one who is replied to.
    unnamed = (listener or tr("They"), tr("You"))
    names = [
        _tidy(turn.speaker) or unnamed[(len(pasted) - place) % 2]
        for place, turn in enumerate(pasted, 1)
    ]
    turns = [
        Said(known.setdefault(folded(name), name), _tidy(turn.text))
        for name, turn in zip(names, pasted, strict=True)
    ]
    if listener and folded(listener) not in known:
        fix = suggest(listener, set(known.values()))
        raise AuditError(
            tr("Nobody in this conversation is called '{name}'; {fix}", name=listener, fix=fix)
        )
    reacting = known[folded(listener)] if listener else turns[-1].speaker
    others = [turn.speaker for turn in reversed(turns)]
    if len(roles) == 2 and reacting in roles:
        others += roles
    replier = next((each for each in others if each != reacting), unnamed[1])
    return Conversation(turns, replies, replier, reacting)


def _tidy(text: str) -> str:
    return printable(" ".join(text.split()))


def _check_size(text: str, replies: list[str]) -> None:
    if not 0 < len(replies) <= MOST_DRAFTS:
        raise AuditError(tr("Give from 1 to {most} draft replies.", most=MOST_DRAFTS))
    if len(text) + sum(map(len, replies)) > MOST_CHARACTERS:
        raise AuditError(
            tr(
                "The conversation has over {most:,} characters; give only its last turns.",
                most=MOST_CHARACTERS,
            )
        )
