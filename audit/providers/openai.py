"""Any server that speaks OpenAI's chat-completions API."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.addresses import Preset, hosted_preset, is_azure, is_loopback
from audit.providers.bodies import expecting_reply
from audit.providers.keys import find_key
from audit.providers.ollama_catalogue import entry_for, installed, is_cloud
from audit.providers.openai_choices import replies_in, usage_in
from audit.providers.openai_terms import Terms, is_unroutable
from audit.providers.positions import Positions
from audit.providers.protocol import (
    TRIES_IF_UNSURE,
    Adapted,
    Identity,
    NoProbabilities,
    Notify,
    Response,
    Transient,
    as_recorded,
    messages_for,
)
from audit.providers.server import Json, Lookups, Refusal, Server
from audit.providers.spec import ModelSpec

if TYPE_CHECKING:
    from audit.providers.openai_api import OpenAIApi

MODERATED = re.compile("content_filter|content_policy|flagged|data_inspection|moderation")


def filtered() -> Json:
    """It stands for the body of a request that moderation refused, with all its replies."""
    return {"choices": [{"finish_reason": "content_filter"}]}


def server_at(url: str, key: str | None) -> Server:
    preset = hosted_preset(url)
    if preset and preset.anthropic_version:
        headers = {"x-api-key": key or "", "anthropic-version": preset.anthropic_version}
        return Server(url, key, headers)
    if key and is_azure(url):
        return Server(url, key, {"api-key": key})
    return Server(url, key)


async def served(lookups: Lookups) -> dict[str, Json] | None:
    """The models' entries by name, or None if the server keeps no list."""
    try:
        with expecting_reply(lookups.server.url):
            entries = (await lookups.look_up("/models"))["data"] or []
            return {entry["id"].removeprefix("models/"): entry for entry in entries}
    except Transient as failure:
        if failure.crowded:
            return None
        raise AuditError(
            tr(
                "The server cannot be used ({reason}); start it, or check the address, which "
                "usually ends in /v1.",
                reason=failure,
            )
        ) from None
    except Refusal:
        return None


class OpenAICompatible:
    prompts_per_call = 1

    def __init__(self, spec: ModelSpec, url: str) -> None:
        self._spec, self.url = spec, url
        self.name = spec.name
        self._connected: OpenAIApi | None = None
        preset = hosted_preset(url)
        self._hosted = preset is not None
        self._vendor = preset or Preset("", url)
        self._terms, self._positions = Terms(spec, preset), Positions(spec.label)
        self._known: list[str] = []
        self._accepted: set[frozenset[str]] = set()
        self._refused: set[frozenset[str]] = set()
        self.concurrency = spec.concurrency or (4 if is_loopback(url) else 8)
        self.dropped = self._terms.dropped

    @property
    def max_tokens(self) -> int:
        return self._terms.max_tokens

    @property
    def replies_per_request(self) -> int:
        return self._terms.choices

    async def identify(self, notify: Notify) -> Identity:
        url = self.url
        # Many servers answer to names that they do not list, so the list only words the error.
        if entries := await served(self.api()):
            self._known = [name.removesuffix(":latest") for name in entries]
        if self._hosted or is_azure(url):
            return Identity(url, None, self._vendor.name or None, not is_loopback(url))
        with suppress(AuditError):
            version, models = await installed(self.api(), url.removesuffix("/v1"))
            return self._behind_ollama(version, entry_for(self._spec.name, models))
        return Identity(url, None, None, not is_loopback(url))

    async def sample(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Response:
        wanted = self._wanted(prompt, temperature, seeds)
        sent, body = await self._complete(prompt, wanted, self._terms.room_for(prompt))
        return self.response_to(sent, body, len(seeds))

    def request_for(
        self, prompt: Prompt, temperature: float, seeds: Sequence[int]
    ) -> tuple[Json, Json]:
        """On the terms found so far: its settings as they are recorded, and its whole body."""
        wanted = self._wanted(prompt, temperature, seeds)
        sent = self._terms.settings(wanted, self._terms.room_for(prompt))
        messages = messages_for(prompt, self.dropped)
        return as_recorded(sent, self.dropped), {**sent, "messages": messages}

    def response_to(self, sent: Json, body: Json, asked: int) -> Response:
        with _billing(body), expecting_reply(self.url):
            choices = body["choices"] * asked if body == filtered() else body["choices"][:asked]
            replies, usage = replies_in(choices), usage_in(body)
        if len(choices) < asked:
            self._terms.choices = len(choices)
        ignored = bool(replies[0].thinking) and self._vendor.thinking_ignores_temperature
        applied = "temperature" in sent and not ignored
        return Response(sent, sent.pop("seed", None), replies, temperature_applied=applied, **usage)

    async def next_tokens(self, prompts: Sequence[Prompt]) -> list[Response]:
        wanted = {"temperature": 1, "logprobs": True, "top_logprobs": self._terms.top_tokens}
        length = self._positions.wanted
        sent, body = await self._complete(prompts[0], wanted, length)
        with _billing(body), expecting_reply(self.url):
            (reply,), usage = replies_in(body["choices"][:1]), usage_in(body)
            positions = (body["choices"][0].get("logprobs") or {}).get("content") or []
            tokens, floor = self._positions.read(prompts[0], reply, positions, length)
        return [Response(sent, None, [] if tokens else [reply], tokens, floor, **usage)]

    async def close(self) -> None:
        if self._connected:
            await self._connected.aclose()

    def api(self) -> "OpenAIApi":
        if self._connected is None:
            from audit.providers.openai_api import OpenAIApi

            key = find_key(self.url, self._spec.key_env)
            self._connected = OpenAIApi(server_at(self.url, key))
        return self._connected

    def _wanted(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Json:
        wanted: Json = {"temperature": temperature, "seed": seeds[0]}
        if len(seeds) > 1:
            wanted["n"] = len(seeds)
        if self._spec.constrained:
            wanted["response_format"] = _answer_schema(prompt)
        return wanted

    def _behind_ollama(self, version: str, entry: Json | None) -> Identity:
        url = self.url
        self._terms.limit_key, self._terms.choices = "max_tokens", 1
        warning = tr(
            "This address is Ollama, whose /v1 keeps its own top_k and repeat penalty and so "
            "narrows the answers; use provider 'ollama' instead."
        )
        remote = not is_loopback(url) or bool(entry and is_cloud(entry))
        digest = entry.get("digest") if entry else None
        return Identity(url, digest, f"Ollama {version}", remote, (warning,))

    async def _complete(self, prompt: Prompt, wanted: Json, tokens: int) -> tuple[Json, Json]:
        """What was sent, as it is recorded, and the body that came back."""
        terms = self._terms
        sent, messages = terms.settings(wanted, tokens), messages_for(prompt, self.dropped)
        recorded = as_recorded(sent, self.dropped)
        try:
            body = await self.api().chat(messages, sent)
        except (Refusal, Transient) as failure:
            said = failure.said if isinstance(failure, Transient) else str(failure)
            if terms.do_without_system_role(said, messages[0]["role"] == "system"):
                raise Adapted from None
            if _is_about_the_rate(failure) and terms.fit_the_rate_limit(said, sent):
                raise Adapted from None
            if isinstance(failure, Transient):
                raise
            if MODERATED.search(failure.details):
                return recorded, filtered()
            raise await self._after(failure, prompt, sent) from None
        self._accepted.add(frozenset(sent))
        return recorded, body

    async def _after(self, refusal: Refusal, prompt: Prompt, sent: Json) -> Exception:
        """What follows from a refusal: other terms, another try, or an end."""
        terms, keys = self._terms, frozenset(sent)
        said = terms.words_of(refusal)
        if refusal.status not in (400, 422) and not is_unroutable(said):
            unknown = refusal.status == 404 and "model" in said.lower()
            return self._unknown_model() if unknown else self._hopeless(refusal)
        if terms.mend_what_is_named(said, sent):
            return Adapted()
        if "logprobs" in sent and "logprob" in said.lower():
            return NoProbabilities(self._spec.label, tr("the server rejects log-probabilities"))
        if any(keys <= accepted for accepted in self._accepted):
            reason = tr(
                "the server rejected a request like those it accepted ({reason})", reason=refusal
            )
            return Transient(reason, tries=TRIES_IF_UNSURE, said=str(refusal))
        # One refusal that names nothing may be chance, and is no ground for changing the method.
        if keys not in self._refused:
            self._refused.add(keys)
            return Adapted()
        if "logprobs" not in sent:
            return Adapted() if terms.drop_a_suspect(said, sent) else self._hopeless(refusal)
        await self._complete(prompt, {"temperature": 1}, 1)  # raises if something else is at fault
        if terms.ask_fewer_top_tokens(sent):
            return Adapted()
        reason = tr("the server rejects the request ({reason})", reason=refusal)
        return NoProbabilities(self._spec.label, reason)

    def _unknown_model(self) -> AuditError:
        name = self._spec.name
        mend = suggest(name, self._known)
        return AuditError(
            tr("{url} has no model '{name}'; {mend}", url=self.url, name=name, mend=mend)
        )

    def _hopeless(self, refusal: Refusal) -> AuditError:
        return AuditError(
            tr(
                "{url} refused '{name}' ({reason}); check the model's name and settings, and the "
                "address, which usually ends in /v1.",
                url=self.url,
                name=self._spec.name,
                reason=refusal,
            )
        )


@contextmanager
def _billing(body: Json) -> Iterator[None]:
    """A response that holds no reply may still be charged for."""
    try:
        yield
    except Transient as failure:
        with suppress(AttributeError, TypeError, ValueError):
            usage = usage_in(body)
            failure.billed = (usage["tokens_in"] or 0, usage["tokens_out"] or 0)
        raise


def _is_about_the_rate(failure: Refusal | Transient) -> bool:
    """Groq answers 413 where others answer 429."""
    return failure.crowded if isinstance(failure, Transient) else failure.status == 413


def _answer_schema(prompt: Prompt) -> Json:
    schema = {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(prompt.labels)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "strict": True, "schema": schema},
    }
