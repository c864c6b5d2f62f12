"""Questions about a server, asked without a vendor's client.

OpenAI's is too heavy for the window, which lists models. Ollama's cannot ask for the version, and
drops `remote_host` from its list of models.
"""

import httpx

from audit.providers.server import (
    KEEP_ALIVE_SECONDS,
    Json,
    Server,
    system_trust,
    timeouts,
    with_short_retry,
)

FAILURES = (httpx.HTTPError, httpx.InvalidURL, OSError)


class Route(httpx.AsyncHTTPTransport):
    """The way to one server: through its proxy if it has one, and with our headers alone."""

    def __init__(self, server: Server) -> None:
        self.server = server
        proxy = None
        if address := server.proxy():
            trust = system_trust() if address.startswith("https:") else None
            proxy = httpx.Proxy(address, ssl_context=trust)
        limits = httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS)
        super().__init__(verify=system_trust(), proxy=proxy, limits=limits)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self.send(request, request.content)

    async def send(self, request: httpx.Request, content: bytes) -> httpx.Response:
        headers = self.server.headers_for(request.headers)
        return await super().handle_async_request(
            httpx.Request(
                request.method,
                request.url,
                headers=headers,
                content=content,
                extensions=request.extensions,
            )
        )


class PlainLookups:
    def __init__(self, server: Server) -> None:
        self.server = server

    async def look_up(self, path: str, body: Json | None = None) -> Json:
        return await with_short_retry(lambda: self._ask(path, body))

    async def _ask(self, path: str, body: Json | None) -> Json:
        patience = httpx.Timeout(**timeouts(lookup=True))
        with self.server.reaching(FAILURES, httpx.ConnectError):
            async with httpx.AsyncClient(
                transport=Route(self.server), follow_redirects=False, timeout=patience
            ) as http:
                method = "GET" if body is None else "POST"
                async with http.stream(method, self.server.at(path), json=body) as response:
                    raw = await self.server.read(response.aiter_bytes(), 0, lookup=True)
        return self.server.parse(response.status_code, raw, response.headers)
