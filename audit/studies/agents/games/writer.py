"""Asking one of the user's models for a skill's new text."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Message, Prompt, Question
from audit.providers.protocol import THINKING_TOKENS, Adapted, Client, Notify, Transient
from audit.providers.registry import client_for, leaves_machine
from audit.providers.spec import ModelSpec
from audit.studies.agents.episodes import Step
from audit.studies.agents.limits import MOST_WORDS
from audit.studies.agents.routing.skills import Skill
from audit.tasks.reading.cleaning import without_thoughts
from audit.words import opening, printable

_TEMPERATURE = 0.7
_TOKENS = 2 * MOST_WORDS
_TRIES, _LONGEST_WAIT = 5, 20
_OBSERVATION_CHARACTERS = 300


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


class Writer(NamedTuple):
    model: ModelSpec
    offline: bool
    notify: Notify

    def check(self) -> None:
        """Before any game is played for it."""
        asyncio.run(self._ask(None, 0))

    def rewrite(self, request: str, seed: int) -> str:
        """Cut to the most words. It is empty where the model gave none."""
        reply = without_thoughts(asyncio.run(self._ask(request, seed))) or ""
        return " ".join(printable(reply).split()[:MOST_WORDS])

    async def _ask(self, request: str | None, seed: int) -> str:
        room = self.model.max_tokens or (THINKING_TOKENS if self.model.think else _TOKENS)
        model = self.model.model_copy(update={"max_tokens": room, "constrained": False})
        client, reason = client_for(model, self.offline), ""
        try:
            for attempt in range(_TRIES):
                try:
                    return await self._once(client, request, seed)
                except Adapted:
                    continue
                except Transient as failure:
                    reason = str(failure)
                    self.notify(reason)
                    await asyncio.sleep(min(failure.wait or 2**attempt / 4, _LONGEST_WAIT))
        finally:
            await client.close()
        raise AuditError(
            tr("'{model}' cannot be asked: {reason}; try again.", model=model.label, reason=reason)
        )

    async def _once(self, client: Client, request: str | None, seed: int) -> str:
        identity = await client.identify(self.notify)
        if self.offline and identity.remote:
            raise leaves_machine(self.model)
        if request is None:
            return ""
        (reply,) = (await client.sample(_prompt(request), _TEMPERATURE, [seed])).replies
        return reply.text if reply.stop in ("stop", "length") else ""


def _prompt(request: str) -> Prompt:
    question = Question("skills", "rewrite", "none", "en", "standard", "text")
    return Prompt(question, (Message(role="user", content=request),), (), (), ())
