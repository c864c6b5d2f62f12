"""Ollama's own client, held to our rules. Importing it is slow, so import this module late."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, cast

import httpx

from audit.providers.server import (
    KEEP_ALIVE_SECONDS,
    Json,
    Server,
    expecting_reply,
    look_up,
    system_trust,
    text_of,
    timeouts,
)

# The package ends its import by making a default client from the environment, which fails on a
# SOCKS proxy or a malformed OLLAMA_HOST. The module that we need is loaded by then.
with suppress(Exception):
    import ollama  # noqa: F401
from ollama._client import AsyncClient
from ollama._types import ResponseError

_FAILURES = (httpx.HTTPError, httpx.InvalidURL, OSError)


class OllamaApi:
    def __init__(self, server: Server) -> None:
        self.server = server
        self._opened: tuple[AsyncClient, _Transport] | None = None

    async def version(self) -> str:
        # The client has no call for this.
        request = "GET", f"{self.server.url}/api/version"

        async def ask() -> str:
            with self._asking() as (_, transport):
                response = await transport.handle_async_request(httpx.Request(*request))
                return text_of(response.json()["version"])

        return await look_up(ask)

    async def models(self) -> list[Json]:
        """Each model's `name`, `digest` and `remote_host`."""

        async def ask() -> list[Json]:
            with self._asking() as (client, transport):
                listing = await client.list()
                hosts = transport.remote_hosts
                return [
                    {"name": model.name, "digest": model.digest, "remote_host": hosts[model.name]}
                    for model in listing.models
                    if model.name
                ]

        return await look_up(ask)

    async def capabilities(self, name: str) -> list[str]:
        async def ask() -> list[str]:
            with self._asking() as (client, _):
                return (await client.show(name)).capabilities or []

        return await look_up(ask)

    async def chat(self, messages: list[dict[str, str]], settings: Json) -> Json:
        # The client cannot say `truncate`, so the transport does.
        arguments = {key: value for key, value in settings.items() if key != "truncate"}
        with self._asking() as (client, _):
            reply = await client.chat(messages=messages, **arguments)
            return cast(Json, reply.model_dump(exclude_unset=True))

    async def pull(self, name: str) -> AsyncGenerator[Json]:
        with self._asking() as (client, _):
            events = cast(AsyncGenerator[Any], await client.pull(name, stream=True))
            try:
                async with aclosing(events):
                    async for event in events:
                        yield event.model_dump(exclude_none=True)
            except ResponseError as error:
                raise self.server.failure(200, error.error, {}) from None
            except json.JSONDecodeError:
                raise self.server.not_a_reply() from None

    async def aclose(self) -> None:
        if self._opened:
            client, _ = self._opened
            self._opened = None
            await client.close()  # type: ignore[no-untyped-call]

    @contextmanager
    def _asking(self) -> Iterator[tuple[AsyncClient, "_Transport"]]:
        with expecting_reply(self.server.url), self.server.reaching(_FAILURES, httpx.ConnectError):
            if self._opened is None:
                transport = _Transport(self.server)
                client = AsyncClient(
                    self.server.url,
                    transport=transport,
                    follow_redirects=False,
                    headers={"Authorization": "unused"},  # or it reads OLLAMA_API_KEY
                )
                self._opened = client, transport
            yield self._opened


class _Transport(httpx.AsyncHTTPTransport):
    """Sends what the client cannot, and reads each response before the client does."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self.remote_hosts: Json = {}  # the client drops them from its list of models
        proxy = None
        if address := server.proxy():
            trust = system_trust() if address.startswith("https:") else None
            proxy = httpx.Proxy(address, ssl_context=trust)
        limits = httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS)
        super().__init__(verify=system_trust(), proxy=proxy, limits=limits)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        call = request.url.path.rsplit("/", 1)[-1]
        body = json.loads(request.content) if request.content else None
        if call == "chat":
            body = {**(body or {}), "truncate": False}
        headers = {**self._server.headers_for(request.headers), "User-Agent": "ollama-python"}
        patience = {"timeout": timeouts(lookup=call not in ("chat", "pull"))}
        response = await super().handle_async_request(
            httpx.Request(
                request.method, request.url, json=body, headers=headers, extensions=patience
            )
        )
        if call == "pull" and response.status_code == 200:
            return response
        async with aclosing(response):
            reply = self._server.parse(
                response.status_code, await response.aread(), response.headers
            )
        if call == "tags":
            reply["models"] = reply["models"] or []
            self.remote_hosts = {each["name"]: each.get("remote_host") for each in reply["models"]}
        _fill_unread_fields(reply)
        cookies = [("Set-Cookie", cookie) for cookie in response.headers.get_list("Set-Cookie")]
        return httpx.Response(200, headers=cookies, content=json.dumps(reply))


def _fill_unread_fields(reply: Json) -> None:
    """The client rejects a reply without these, of which we read none."""
    reply.setdefault("model_info", None)
    if "message" in reply:
        reply["message"].setdefault("role", "assistant")
    for position in reply.get("logprobs") or []:
        position.setdefault("token", "")
        position.setdefault("logprob", 0)
