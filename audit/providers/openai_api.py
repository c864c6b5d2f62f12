"""OpenAI's own client, held to our rules. Importing it is slow, so import this module late."""

import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

import aiohttp
import httpx2
import openai

from audit.prompts.prompt import Message
from audit.providers.server import (
    KEEP_ALIVE_SECONDS,
    Json,
    Server,
    system_trust,
    timeouts,
    with_short_retry,
)

# Its transport raises UnicodeError on a status line that is not UTF-8.
_FAILURES = (
    openai.APIConnectionError,
    httpx2.InvalidURL,
    aiohttp.ClientError,
    OSError,
    UnicodeError,
)


class OpenAIApi:
    """Replies come raw: the client's types validate nothing, and a key must be blanked first."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._opened: _Client | None = None

    async def look_up(self, path: str) -> Json:
        def send(client: _Client) -> Awaitable[httpx2.Response]:
            patience = httpx2.Timeout(**timeouts(lookup=True))
            return client.get(
                self.server.at(path), cast_to=httpx2.Response, options={"timeout": patience}
            )

        return await with_short_retry(lambda: self._ask(send))

    async def chat(self, messages: list[Message], settings: Json) -> Json:
        # Given a path, the client would join it to the address anew for each request.
        url, body = self.server.at("/chat/completions"), {**settings, "messages": messages}
        await self.server.wait_for_turn()
        return await self._ask(lambda client: client.post(url, cast_to=httpx2.Response, body=body))

    async def aclose(self) -> None:
        if self._opened:
            client, self._opened = self._opened, None
            await client.close()

    async def _ask(self, send: Callable[["_Client"], Awaitable[httpx2.Response]]) -> Json:
        with self.server.reaching(_FAILURES, aiohttp.ClientConnectorError):
            self._opened = self._opened or _Client(self.server)
            try:
                response = await send(self._opened)
            except openai.APIStatusError as error:
                response = error.response
        return self.server.parse(response.status_code, response.content, response.headers)


class _Route(openai.DefaultAioHttpClient):
    """The way to one server: with our headers alone, and with limits on what comes back."""

    def __init__(self, server: Server) -> None:
        self._server = server
        super().__init__(
            follow_redirects=False,
            trust_env=False,
            proxy=server.proxy(),
            verify=system_trust(),
            # To aiohttp, 0 is no limit.
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=KEEP_ALIVE_SECONDS),
        )

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        request.headers = httpx2.Headers(self._server.headers_for(request.headers))
        began = time.monotonic()
        options["stream"] = True
        async with aclosing(await super().send(request, **options)) as response:
            waited, lookup = time.monotonic() - began, request.method == "GET"
            raw = await self._server.read(response.aiter_bytes(), waited, lookup)
        response.headers.pop("Content-Encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=raw, request=request
        )


class _Client(openai.AsyncOpenAI):
    def __init__(self, server: Server) -> None:
        super().__init__(
            base_url=server.url,
            api_key="unused",  # or it reads OPENAI_API_KEY
            max_retries=0,
            timeout=httpx2.Timeout(**timeouts(lookup=False)),
            http_client=_Route(server),
        )

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Without those from the environment, which could replace the headers that we keep."""
        return {"Content-Type": "application/json"}
