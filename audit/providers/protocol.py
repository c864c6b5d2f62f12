"""What every provider offers, and the ways a request can fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt

Stop = Literal["stop", "length", "filtered", "refusal"]
Notify = Callable[[str], None]

TOP_TOKENS = 20
ANSWER_TOKENS = 64
THINKING_TOKENS = 4096


class Transient(Exception):
    """The request got no reply, but asking again may. `crowded` means: ask fewer at once."""

    def __init__(self, reason: str, *, wait: float | None = None, crowded: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.crowded = wait, crowded


class Adapted(Exception):
    """The server rejected a parameter, and the provider will leave it out from now on."""


class NoProbabilities(AuditError):
    def __init__(self, model: str, reason: str) -> None:
        super().__init__(
            tr(
                "'{model}' cannot be measured exactly: {reason}; use method 'sample'.",
                model=model,
                reason=reason,
            )
        )
        self.reason = reason


@dataclass(frozen=True)
class Identity:
    """Which model is really answering. Hosted APIs give no digest."""

    address: str | None
    digest: str | None
    server: str | None
    remote: bool
    warnings: tuple[str, ...] = ()


class Reply(NamedTuple):
    text: str
    stop: Stop
    thinking: str = ""


@dataclass(frozen=True)
class Response:
    """One request's yield: replies, or next tokens. `sent` is all but the messages."""

    sent: dict[str, Any]
    seed: int | None = None
    replies: list[Reply] = field(default_factory=list)
    tokens: list[tuple[str, float]] | None = None
    floor: float | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    served_by: str | None = None
    temperature_applied: bool = True


class Client(Protocol):
    """Asks one model. Making one is cheap, and contacts nobody."""

    concurrency: int
    max_tokens: int
    replies_per_request: int
    prompts_per_call: int
    dropped: dict[str, str]

    async def identify(self, notify: Notify) -> Identity:
        """Check that the model can be asked, without asking it anything."""

    async def sample(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Response:
        """Between one and `len(seeds)` free replies."""

    async def next_tokens(self, prompts: Sequence[Prompt]) -> list[Response]:
        """The likeliest first tokens of the reply to each prompt, at temperature 1."""

    async def close(self) -> None: ...


def begins_thinking(tokens: Sequence[tuple[str, float]]) -> bool:
    return bool(tokens) and "think" in (first := tokens[0][0].lower()) and first[0] in "<["
