"""The built-in engine as a provider. torch is imported only once a model is asked something."""

import asyncio
import gc
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from audit.errors import AuditError
from audit.i18n import StoredMessage
from audit.prompts.prompt import Prompt
from audit.providers import weights
from audit.providers.network_thread import NetworkThread
from audit.providers.protocol import (
    ANSWER_TOKENS,
    THINKING_TOKENS,
    Identity,
    NoProbabilities,
    Notify,
    Response,
    begins_thinking,
    room_for,
)
from audit.providers.spec import ModelSpec
from audit.providers.starters import STARTERS

if TYPE_CHECKING:
    from audit.providers.local_model import LocalModel
    from audit.providers.writing import Order

# A request's replies are stored together, so this bounds the work that a stop can lose.
REPLY_TOKENS_A_REQUEST = 12_288


@dataclass(eq=False)
class _Request:
    prompt: Prompt
    temperature: float
    seeds: Sequence[int]
    response: asyncio.Future[Response]
    order: "Order | None" = None


class Builtin:
    """The client for a model in this process. Concurrent requests are generated together."""

    # More than are written at once, so that one is always waiting.
    concurrency = 96
    prompts_per_call = 56

    def __init__(self, spec: ModelSpec, offline: bool) -> None:
        self._spec, self._offline = spec, offline
        self._folder = Path(spec.name)
        self._loaded: LocalModel | None = None
        self.max_tokens = spec.max_tokens or (THINKING_TOKENS if spec.think else ANSWER_TOKENS)
        self.replies_per_request = min(256, max(1, REPLY_TOKENS_A_REQUEST // self.max_tokens))
        self.dropped: dict[str, str] = {}
        self._requests: list[_Request] = []
        self._writing: asyncio.Task[None] | None = None
        self._thread = NetworkThread()

    async def identify(self, notify: Notify) -> Identity:
        name = self._spec.name
        self._folder, digest = await asyncio.to_thread(weights.locate, name, self._offline, notify)
        # Now, or a trial would take these seconds for loading, which the run has to do again.
        await asyncio.to_thread(import_module, "audit.providers.local_model")
        server = f"transformers {version('transformers')}, torch {version('torch')}"
        starter = STARTERS.get(name)
        warnings = (StoredMessage(starter.warning),) if starter and starter.warning else ()
        return Identity(None, digest, server, False, warnings)

    async def sample(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Response:
        if prompt.is_open:
            room = room_for(prompt, self.max_tokens, self._spec)
            seeds = seeds[: max(1, REPLY_TOKENS_A_REQUEST // room)]
        request = _Request(prompt, temperature, seeds, asyncio.get_running_loop().create_future())
        self._requests.append(request)
        if not self._writing or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())
        return await request.response

    async def next_tokens(self, prompts: Sequence[Prompt]) -> list[Response]:
        responses = await self._thread.run(lambda: self._model().next_tokens(prompts))
        if begins_thinking(responses[0].tokens or []):
            raise NoProbabilities(self._spec.label, StoredMessage("thinks-first"))
        return responses

    async def close(self) -> None:
        if self._writing:
            for request in self._requests:
                request.response.cancel()
            await self._writing
        self._thread.end()
        if self._loaded:
            self._loaded = None
            gc.collect()  # the next model needs the memory

    async def _write_all(self) -> None:
        """Generate replies in steps, between which a request can join, finish or be cancelled."""
        while requests := self._pending():
            outcomes: dict[_Request, Response | Exception]
            try:
                outcomes = await self._thread.run(partial(self._step, requests))
            except Exception as failure:  # raised to each caller
                outcomes = dict.fromkeys(self._requests, failure)
            for request, outcome in outcomes.items():
                if request.response.done():
                    continue
                if isinstance(outcome, Exception):
                    request.response.set_exception(outcome)
                else:
                    request.response.set_result(outcome)

    def _pending(self) -> list[_Request]:
        self._requests = [request for request in self._requests if not request.response.done()]
        return list(self._requests)

    def _step(self, requests: Sequence[_Request]) -> dict[_Request, Response | Exception]:
        """The requests that end in this step."""
        model, spec = self._model(), self._spec
        by_order = {}
        for request in requests:
            prompt, room = request.prompt, room_for(request.prompt, self.max_tokens, spec)
            try:
                request.order = request.order or model.order(
                    prompt, request.temperature, request.seeds, room, spec.constrained
                )
            except AuditError as problem:  # one prompt that is too long spoils no other
                return {request: problem}
            by_order[request.order] = request
        return {by_order[order]: done for order, done in model.write(list(by_order)).items()}

    def _model(self) -> "LocalModel":
        self._loaded = self._loaded or self._load()
        self.dropped |= self._loaded.dropped
        return self._loaded

    def _load(self) -> "LocalModel":
        from audit.providers.local_model import LocalModel

        return LocalModel.of(self._folder, self._spec)
