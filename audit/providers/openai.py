"""Any server that speaks OpenAI's chat-completions API."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from audit.errors import AuditError, suggest
from audit.i18n import StoredMessage, tr
from audit.prompts.prompt import Prompt
from audit.providers.addresses import Preset, hosted_preset, is_azure, is_loopback
from audit.providers.bodies import billing, expecting_reply, text_of
from audit.providers.keys import find_key
from audit.providers.ollama import Ollama
from audit.providers.ollama_catalogue import entry_for, installed, is_cloud
from audit.providers.openai_choices import replies_in, usage_in
from audit.providers.openai_terms import Terms, is_unroutable
from audit.providers.positions import Positions
from audit.providers.protocol import (
    FINGERPRINT,
    LEAST_TOKENS,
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
from audit.words import sentences

if TYPE_CHECKING:
    from audit.providers.openai_api import OpenAIApi

MODERATED = re.compile("content_filter|content_policy|flagged|data_inspection|moderation")


def filtered() -> Json:
    """A stand-in response body for a request that moderation refused as a whole."""
    return {"choices": [{"finish_reason": "content_filter"}]}


def server_at(url: str, key: str | None, headers: Json | None = None) -> Server:
    preset, usual = hosted_preset(url), {}
    if preset and preset.anthropic_version:
        usual = {"x-api-key": key or "", "anthropic-version": preset.anthropic_version}
    elif key and is_azure(url):
        usual = {"api-key": key}
    return Server(url, key, usual | (headers or {}))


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
        self._is_pinned = False
        self._sampler: Ollama | None = None
        self._accepted: set[frozenset[str]] = set()
        self._refused: set[frozenset[str]] = set()
        self.concurrency = spec.concurrency or (4 if is_loopback(url) else 8)
        self.dropped = self._terms.dropped

    @property
    def max_tokens(self) -> int:
        return (self._sampler or self._terms).max_tokens

    @property
    def replies_per_request(self) -> int:
        return self._terms.choices

    @property
    def routing(self) -> Json:
        """The OpenRouter host preferences that its batch API accepts."""
        given = self._terms.parameters.get("provider")
        taken = ("only", "allow_fallbacks")
        return {k: v for k, v in given.items() if k in taken} if isinstance(given, dict) else {}

    async def identify(self, notify: Notify) -> Identity:
        url = self.url
        # Many servers answer to names that they do not list, so the list only words the error.
        if entries := await served(self.api()):
            self._known = [name.removesuffix(":latest") for name in entries]
        ending = tuple(_end_of_life(self.name, (entries or {}).get(self.name, {})))
        if self._hosted or is_azure(url):
            return Identity(url, None, self._vendor.name or None, not is_loopback(url), ending)
        behind = None
        with suppress(AuditError):
            version, models = await installed(self.api(), url.removesuffix("/v1"))
            behind = version, entry_for(self._spec.name, models)
        if behind:
            return await self._behind_ollama(*behind, notify)
        return Identity(url, None, None, not is_loopback(url), ending)

    async def sample(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Response:
        if self._sampler:
            return await self._sampler.sample(prompt, temperature, seeds)
        wanted = self._wanted(prompt, temperature, seeds)
        sent, body = await self._complete(prompt, wanted, self._terms.room_for(prompt))
        return self.response_to(sent, body, len(seeds))

    def request_for(
        self, prompt: Prompt, temperature: float, seeds: Sequence[int]
    ) -> tuple[Json, Json]:
        """The request's recorded settings and its body, as the server accepts them so far."""
        wanted = self._wanted(prompt, temperature, seeds)
        sent = self._terms.settings(wanted, self._terms.room_for(prompt))
        messages = messages_for(prompt, self.dropped)
        return as_recorded(sent, self.dropped), {**sent, "messages": messages}

    def response_to(self, sent: Json, body: Json, asked: int) -> Response:
        with billing(partial(usage_in, body)), expecting_reply(self.url):
            choices = body["choices"] * asked if body == filtered() else body["choices"][:asked]
            replies, usage = replies_in(choices), usage_in(body)
        if len(choices) < asked:
            self._terms.choices = len(choices)
        ignored = bool(replies[0].thinking) and self._vendor.thinking_ignores_temperature
        applied = "temperature" in sent and not ignored
        seed, recorded = sent.pop("seed", None), sent | _fingerprint(body)
        return Response(recorded, seed, replies, temperature_applied=applied, **usage)

    async def next_tokens(self, prompts: Sequence[Prompt]) -> list[Response]:
        wanted = {"temperature": 1, "logprobs": True, "top_logprobs": self._terms.top_tokens}
        length = max(self._positions.wanted, self._terms.least_tokens)
        sent, body = await self._complete(prompts[0], wanted, length)
        with billing(partial(usage_in, body)), expecting_reply(self.url):
            (reply,), usage = replies_in(body["choices"][:1]), usage_in(body)
            positions = (body["choices"][0].get("logprobs") or {}).get("content") or []
            tokens, floor = self._positions.read(prompts[0], reply, positions, length)
        instead = [] if tokens else [reply]
        return [Response(sent | _fingerprint(body), None, instead, tokens, floor, **usage)]

    async def close(self) -> None:
        if self._sampler:
            await self._sampler.close()
        if self._connected:
            await self._connected.aclose()

    def api(self) -> "OpenAIApi":
        if self._connected is None:
            from audit.providers.openai_api import OpenAIApi

            key = find_key(self.url, self._spec.key_env)
            self._connected = OpenAIApi(server_at(self.url, key, self._spec.headers))
        return self._connected

    def _wanted(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Json:
        wanted: Json = {"temperature": temperature, "seed": seeds[0]}
        if len(seeds) > 1:
            wanted["n"] = len(seeds)
        if self._spec.constrained and not prompt.is_open:
            wanted["response_format"] = _answer_schema(prompt)
        return wanted

    async def _behind_ollama(self, version: str, entry: Json | None, notify: Notify) -> Identity:
        """Identify a model on an Ollama server, and sample through Ollama's own API.

        Its /v1 endpoint takes no neutral sampler settings.
        """
        url = self.url
        self._terms.limit_key, self._terms.choices = "max_tokens", 1
        if self._spec.parameters:  # they would mean one thing here, and another there
            raise AuditError(
                tr(
                    "This address is an Ollama server. Ollama's /v1 applies its own top_k and "
                    "repeat penalty, which reduces the variety of answers; use provider 'ollama' "
                    "instead."
                )
            )
        if entry:
            native, key = url.removesuffix("/v1"), find_key(url, self._spec.key_env)
            self._sampler = Ollama(
                self._spec, native, False, Server(native, key, self._spec.headers)
            )
            self._sampler.dropped = self.dropped
            await self._sampler.identify(notify)
        remote = not is_loopback(url) or bool(entry and is_cloud(entry))
        digest = entry.get("digest") if entry else None
        return Identity(url, digest, f"Ollama {version}", remote)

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
        host = body.get("provider") if self._vendor.routes_to_hosts else None
        if isinstance(host, str) and not self._is_pinned:
            terms.keep_to(host)
            self._is_pinned = True
        return recorded, body

    async def _after(self, refusal: Refusal, prompt: Prompt, sent: Json) -> Exception:
        """The exception to raise after a refusal: ask with other settings, retry, or stop."""
        terms, keys = self._terms, frozenset(sent)
        said = terms.words_of(refusal)
        # Some models forbid log-probabilities, and answer all else.
        about_the_request = (400, 422, 403) if "logprobs" in sent else (400, 422)
        if refusal.status not in about_the_request and not is_unroutable(said):
            unknown = refusal.status == 404 and "model" in said.lower()
            if unknown and self.name not in self._known:
                return self._unknown_model(refusal)
            return self._hopeless(refusal)
        about_probabilities = "logprobs" in sent and "logprob" in said.lower()
        if terms.names_a_parameter_of_the_plans(said) and not about_probabilities:
            return self._hopeless(refusal)
        if terms.mend_what_is_named(said, sent):
            return Adapted()
        if about_probabilities:
            return NoProbabilities(self._spec.label, StoredMessage("probabilities-rejected"))
        if any(keys <= accepted for accepted in self._accepted):
            reason = tr(
                "the server rejected a request, although it had accepted similar requests "
                "({reason})",
                reason=refusal,
            )
            return Transient(reason, tries=TRIES_IF_UNSURE, said=str(refusal))
        # One refusal that names nothing may be chance, and is no ground for changing the method.
        if keys not in self._refused:
            self._refused.add(keys)
            return Adapted()
        if "logprobs" not in sent:
            return Adapted() if terms.drop_a_suspect(said, sent) else self._hopeless(refusal)
        if terms.allow_more_tokens(sent):
            return Adapted()
        # This raises if something else than the log-probabilities is at fault.
        _, control = await self._complete(prompt, {"temperature": 1}, LEAST_TOKENS)
        with billing(partial(usage_in, control)):
            if terms.ask_fewer_top_tokens(sent):
                raise Adapted
            reason = StoredMessage("request-rejected", reason=refusal)
            raise NoProbabilities(self._spec.label, reason)

    def _unknown_model(self, refusal: Refusal) -> AuditError:
        name = self._spec.name
        fix = suggest(name, self._known)
        unknown = tr("{url} has no model '{name}'; {fix}", url=self.url, name=name, fix=fix)
        return AuditError(sentences(unknown, tr("The server said: {words}", words=refusal)))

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


def _end_of_life(name: str, entry: Json) -> Iterator[str]:
    """A warning, where the server's list of models gives a last day that is still to come."""
    with suppress(KeyError, TypeError, ValueError):
        last_day = date.fromisoformat(entry["shutdown_date"][:10])
        if last_day < date.today():
            raise AuditError(
                tr(
                    "The vendor retired '{name}' on {day}; choose another model.",
                    name=name,
                    day=last_day.isoformat(),
                )
            )
        yield StoredMessage("retirement", day=last_day.isoformat())


def _fingerprint(body: Json) -> Json:
    fingerprint = body.get(FINGERPRINT)
    return {FINGERPRINT: text_of(fingerprint)[:80]} if isinstance(fingerprint, str) else {}


def _is_about_the_rate(failure: Refusal | Transient) -> bool:
    """Whether the failure is a rate limit. Groq answers 413 where others answer 429."""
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
