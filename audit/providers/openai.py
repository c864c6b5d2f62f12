"""Any server that speaks OpenAI's chat-completions API."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.addresses import Preset, hosted_preset, is_loopback
from audit.providers.keys import find_key
from audit.providers.ollama_catalogue import entry_for, installed, is_cloud
from audit.providers.protocol import (
    THINKING_TOKENS,
    TOP_TOKENS,
    Adapted,
    Identity,
    NoProbabilities,
    Notify,
    Reply,
    Response,
    Stop,
    Transient,
    begins_thinking,
)
from audit.providers.server import (
    Json,
    Lookups,
    Refusal,
    Server,
    count_of,
    expecting_reply,
    text_of,
    top_tokens,
)
from audit.providers.spec import ModelSpec

if TYPE_CHECKING:
    from audit.providers.openai_api import OpenAIApi

MOST_CHOICES = 128
PLACEHOLDER = -9999.0

_NEUTRAL = {"top_p": 1, "presence_penalty": 0, "frequency_penalty": 0}
# Self-hosted servers have sampler defaults of their own, under these names.
_NEUTRAL_SELF_HOSTED = {"top_k": 0, "min_p": 0, "repeat_penalty": 1, "repetition_penalty": 1}
_OPTIONAL = ("n", "seed", *_NEUTRAL, *_NEUTRAL_SELF_HOSTED, "temperature")
# Tried in turn when a server rejects a request without saying why.
_SUSPECTS = ("n", "seed", "presence_penalty", "frequency_penalty")
_ALIASES = {"n": r"(?<![\w\\-])n(?![\w/-])|n_cmpl|candidate"}
_PARAM = re.compile(r'"param": "(\w+)"')
_STOPS: dict[object, Stop] = {
    "length": "length",
    "content_filter": "filtered",
    "refusal": "refusal",
}


def server_at(url: str, key: str | None) -> Server:
    preset = hosted_preset(url)
    if preset and preset.anthropic_version:
        headers = {"x-api-key": key or "", "anthropic-version": preset.anthropic_version}
        return Server(url, key, headers)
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
        self._spec, self._url = spec, url
        self._connected: OpenAIApi | None = None
        preset = hosted_preset(url)
        self._hosted = preset is not None
        self._vendor = preset or Preset("", url)
        self._limit_key = self._vendor.limit_key
        self._neutral = _NEUTRAL if preset else {**_NEUTRAL, **_NEUTRAL_SELF_HOSTED}
        self._known: list[str] = []
        self._accepted: set[str] = set()
        self.concurrency = spec.concurrency or (4 if is_loopback(url) else 8)
        # There is no telling beforehand whether a model here will spend tokens on reasoning.
        self.max_tokens = spec.max_tokens or THINKING_TOKENS // (1 if spec.think else 2)
        self.replies_per_request = 1 if preset and not preset.takes_n else MOST_CHOICES
        self.dropped: dict[str, str] = {}

    async def identify(self, notify: Notify) -> Identity:
        url = self._url
        # Many servers answer to names that they do not list, so the list only words the error.
        if entries := await served(self._api()):
            self._known = [name.removesuffix(":latest") for name in entries]
        if self._hosted:
            return Identity(url, None, self._vendor.name, not is_loopback(url))
        with suppress(AuditError):
            version, models = await installed(self._api(), url.removesuffix("/v1"))
            return self._behind_ollama(version, entry_for(self._spec.name, models))
        return Identity(url, None, None, not is_loopback(url))

    async def sample(self, prompt: Prompt, temperature: float, seeds: Sequence[int]) -> Response:
        wanted: Json = {"temperature": temperature, "seed": seeds[0]}
        if len(seeds) > 1:
            wanted["n"] = len(seeds)
        if self._spec.constrained:
            wanted["response_format"] = _answer_schema(prompt)
        sent, body = await self._complete(prompt, wanted, self.max_tokens)
        with expecting_reply(self._url):
            replies = [_reply(choice) for choice in body["choices"][: len(seeds)]]
            thought = bool(replies[0].thinking)
            usage = _usage(body)
        if len(replies) < len(seeds):
            self.replies_per_request = len(replies)
        applied = "temperature" in sent and not (
            thought and self._vendor.thinking_ignores_temperature
        )
        return Response(sent, sent.pop("seed", None), replies, temperature_applied=applied, **usage)

    async def next_tokens(self, prompts: Sequence[Prompt]) -> list[Response]:
        wanted = {"temperature": 1, "logprobs": True, "top_logprobs": TOP_TOKENS}
        sent, body = await self._complete(prompts[0], wanted, 1)
        with expecting_reply(self._url):
            choice = body["choices"][0]
            reply, usage = _reply(choice), _usage(body)
            positions = (choice.get("logprobs") or {}).get("content")
            reported = top_tokens(positions[0]) if positions else []
        tokens = [(token, logp) for token, logp in reported if logp > PLACEHOLDER]
        label = self._spec.label
        if reply.thinking or begins_thinking(tokens):
            raise NoProbabilities(label, tr("it thinks before it answers"))
        if len(tokens) < min(2, len(reported)):
            raise NoProbabilities(label, tr("its log-probabilities are only placeholders"))
        if not tokens and (reply.text or reply.stop == "length"):
            raise NoProbabilities(label, tr("the server gives no log-probabilities"))
        return [Response(sent, tokens=tokens, floor=tokens[-1][1] if tokens else None, **usage)]

    async def close(self) -> None:
        if self._connected:
            await self._connected.aclose()

    def _api(self) -> "OpenAIApi":
        if self._connected is None:
            from audit.providers.openai_api import OpenAIApi

            key = find_key(self._url, self._spec.key_env)
            self._connected = OpenAIApi(server_at(self._url, key))
        return self._connected

    def _behind_ollama(self, version: str, entry: Json | None) -> Identity:
        url = self._url
        self._limit_key, self.replies_per_request = "max_tokens", 1
        warning = tr(
            "This address is Ollama, whose /v1 keeps its own top_k and repeat penalty and so "
            "narrows the answers; use provider 'ollama' instead."
        )
        remote = not is_loopback(url) or bool(entry and is_cloud(entry))
        digest = entry.get("digest") if entry else None
        return Identity(url, digest, f"Ollama {version}", remote, (warning,))

    async def _complete(self, prompt: Prompt, wanted: Json, tokens: int) -> tuple[Json, Json]:
        asked = {"model": self._spec.name, **self._neutral, **wanted, self._limit_key: tokens}
        if self._vendor.routes_to_hosts:
            asked["provider"] = {"require_parameters": True}
        sent = {key: value for key, value in asked.items() if key not in self.dropped}
        try:
            body = await self._api().chat(list(prompt.messages), sent)
        except Refusal as refusal:
            if re.search("content_filter|content_policy", refusal.details):
                return sent, {"choices": [{"finish_reason": "content_filter"}] * sent.get("n", 1)}
            raise self._adapt(refusal, sent) from None
        self._accepted.update(sent)
        return sent, body

    def _adapt(self, refusal: Refusal, sent: Json) -> Exception:
        """What follows from a refusal: a parameter less, another try, or an end."""
        spec = self._spec
        said = f"{refusal} {' '.join(re.findall(_PARAM, refusal.details))}".replace(spec.name, "")

        def blames(key: str) -> bool:
            pattern = _ALIASES.get(key, key.replace("_", "_?"))
            return key in sent and bool(re.search(pattern, said, re.I))

        unroutable = "requested parameters" in said
        if refusal.status not in (400, 422) and not unroutable:
            if refusal.status == 404 and "model" in said.lower():
                return self._unknown_model()
            return self._hopeless(refusal)
        if "max_tokens" in sent and "max_completion_tokens" in said:
            self._limit_key = "max_completion_tokens"
            return Adapted()
        if blames("logprobs"):
            return NoProbabilities(spec.label, tr("the server rejects log-probabilities"))
        culprit = next(filter(blames, reversed(_OPTIONAL)), None)
        if culprit is None and self._accepted.issuperset(sent):
            return Transient(
                tr(
                    "the server rejected a request like those it accepted ({reason})",
                    reason=refusal,
                )
            )
        if culprit is None and "logprobs" in sent:
            reason = tr("the server rejects the request ({reason})", reason=refusal)
            return NoProbabilities(spec.label, reason)
        suspects = (*_SUSPECTS, "top_p", "temperature") if unroutable else _SUSPECTS
        culprit = culprit or next((key for key in suspects if key in sent), None)
        if culprit is None:
            return self._hopeless(refusal)
        if culprit == "n":
            self.replies_per_request = min(self.replies_per_request, max(1, sent["n"] // 2))
        if culprit != "n" or self.replies_per_request == 1:
            self.dropped.setdefault(culprit, str(refusal))
        return Adapted()

    def _unknown_model(self) -> AuditError:
        name = self._spec.name
        mend = suggest(name, self._known)
        return AuditError(
            tr("{url} has no model '{name}'; {mend}", url=self._url, name=name, mend=mend)
        )

    def _hopeless(self, refusal: Refusal) -> AuditError:
        return AuditError(
            tr(
                "{url} refused '{name}' ({reason}); check the model's name and settings, and the "
                "address, which usually ends in /v1.",
                url=self._url,
                name=self._spec.name,
                reason=refusal,
            )
        )


def _reply(choice: Json) -> Reply:
    finish, message = choice.get("finish_reason"), choice.get("message")
    stop = _STOPS.get(finish, "stop")
    if finish == "error" or choice.get("error"):
        raise ValueError("the choice failed")
    if stop != "stop":
        message = message or {}
    if not isinstance(message, dict):
        raise TypeError("the message is null")
    if message.get("refusal"):
        return Reply(text_of(message["refusal"]), "refusal")
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    thinking = text_of(message.get("reasoning_content") or message.get("reasoning"))
    if content is None and stop == "stop" and not thinking:
        raise ValueError("the content is null")
    return Reply(text_of(content), stop, thinking)


def _usage(body: Json) -> dict[str, Any]:
    usage = body.get("usage") or {}
    return {
        "tokens_in": count_of(usage.get("prompt_tokens")),
        "tokens_out": count_of(usage.get("completion_tokens")),
        "served_by": text_of(body.get("model")) or None,
    }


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
