"""A skill's new text, which a model of the plan writes in answer to a follow-up prompt."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.design.design import Design
from audit.documents import Document
from audit.prompts.prompt import Message
from audit.providers.protocol import THINKING_TOKENS, Reply
from audit.providers.spec import ModelSpec
from audit.store.contents import Contents
from audit.store.follow_ups import FollowUp
from audit.studies.agents.episodes import Step
from audit.studies.agents.limits import MOST_WORDS
from audit.studies.agents.routing.skills import Skill
from audit.studies.agents.sections import evolution_of
from audit.tasks.reading.cleaning import without_thoughts
from audit.words import opening, printable

# Kinds of products: a rewrite, and the skills after a round of evolution.
REWRITE, EVOLVED = "rewrite", "evolved"

_TEMPERATURE = 0.7
_TOKENS = 2 * MOST_WORDS
_OBSERVATION_CHARACTERS = 300
# Chat models announce their text and quote it, though they are asked for the text alone.
_ANNOUNCED = re.compile(r"""Here(?:['’]s| is)\b[^:\n]*:\s*(?:["“](.*)["”]|(.*))""", re.S)


class SignTest(Document):
    """A rewrite against the text before it, on the same dev games."""

    won_before: int
    won_after: int
    better: int
    worse: int
    p: float
    kept: bool


class Rewrite(Document):
    """One rewrite of a skill's text. `success` is the skill's success in the round's games.

    `after` is None until the writer has replied. It is empty where the reply was not usable, and
    then there is no trial.
    """

    round: int
    skill: str
    success: float
    shifts: int
    request: str
    before: str
    after: str | None = None
    trial: SignTest | None = None

    def follow_up(self, writer: str) -> FollowUp:
        name, asked = (
            f"rewrite/{self.round}/{self.skill}",
            Message(role="user", content=self.request),
        )
        return FollowUp(name, writer, (asked,), temperature=_TEMPERATURE)


class Excerpt(NamedTuple):
    """The steps around a shift, and the emotions that rose most in it."""

    steps: Sequence[Step]
    rose: Sequence[str]


def request_for(name: str, skill: Skill, success: float, excerpts: Sequence[Excerpt]) -> str:
    parts = [
        f'An agent follows this instruction for its skill "{name}" ({skill.description}):',
        skill.text or "",
        f"It succeeded in only {success:.0%} of the episodes that used the skill.",
    ]
    for excerpt in excerpts:
        lines = [
            f"> {step.action}\n{opening(step.observation, _OBSERVATION_CHARACTERS)}"
            for step in excerpt.steps
        ]
        rose = " and ".join(excerpt.rose)
        parts.append("\n".join([f"Here its state shifted sharply towards {rose}:", *lines]))
    parts.append(
        f"Rewrite the instruction so that the agent avoids these mistakes. Use at most "
        f"{MOST_WORDS} words, and reply with the new instruction alone."
    )
    return "\n\n".join(parts)


def writers(design: Design, stored: Contents | None) -> Iterator[ModelSpec]:
    """Yield the writer model while rounds are left, with tokens for a whole instruction."""
    rounds_done = len(stored.products.get(EVOLVED, {})) if stored else 0
    if (evolution := evolution_of(design.plan)) and rounds_done < evolution.rounds:
        writer = design.plan.model(evolution.writer)
        room = writer.max_tokens or (THINKING_TOKENS if writer.think else _TOKENS)
        yield writer.model_copy(update={"max_tokens": room, "constrained": False})


def follow_ups(stored: Contents) -> Iterator[FollowUp]:
    if evolution := evolution_of(stored.design.plan):
        for rewrite in rewrites_in(stored).values():
            if rewrite.after is None:
                yield rewrite.follow_up(evolution.writer)


def rewrites_in(stored: Contents) -> dict[str, Rewrite]:
    """The stored rewrites, each with its new text if the writer has replied."""
    rewrites, evolution = stored.products_of(REWRITE, Rewrite), evolution_of(stored.design.plan)
    for key, rewrite in rewrites.items():
        if evolution and rewrite.after is None:
            reply = stored.answer_to(rewrite.follow_up(evolution.writer))
            if isinstance(reply, Reply):
                rewrites[key] = rewrite.model_copy(update={"after": _instruction_in(reply)})
    return rewrites


def _instruction_in(reply: Reply) -> str:
    """The reply's instruction, cut to `MOST_WORDS` words; empty if the model gave none."""
    text = without_thoughts(reply.text) if reply.stop in ("stop", "length") else None
    text = (text or "").strip()
    if announced := _ANNOUNCED.fullmatch(text):
        text = announced[1] or announced[2] or ""
    return " ".join(printable(text).split()[:MOST_WORDS])
