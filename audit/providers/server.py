"""JSON over HTTP to one model server, with every failure sorted into retry, stop or refusal."""

import asyncio
import json
import math
import re
import ssl
import time
import urllib.request
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import truststore

from audit.errors import AuditError
from audit.providers.addresses import is_loopback, origin
from audit.providers.protocol import Transient

Json = dict[str, Any]

REPLY_SECONDS = 600.0
LOOKUP_SECONDS = 10.0

_EMPTY_ACCOUNT = re.compile(
    "insufficient_quota|credit_balance_exhausted|_spend_limit_exceeded|credit balance is too low"
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|(?i:valid API key|API key not valid)")


class Refusal(Exception):
    """The server understood the request and will not serve it as it stands."""

    def __init__(self, status: int, message: str, details: str = "") -> None:
        super().__init__(message)
        self.status, self.details = status, details


class Server:
    def __init__(self, url: str, key: str | None = None, headers: Json | None = None) -> None:
        self.url, self._key = url, key
        self._headers = {**({"Authorization": f"Bearer {key}"} if key else {}), **(headers or {})}
        self._session: aiohttp.ClientSession | None = None

    async def look_up(self, path: str, body: Json | None = None) -> Json:
        """A question about the server. Someone is waiting, so a hiccup gets only a short retry."""
        deadline = time.monotonic() + LOOKUP_SECONDS / 2
        for _ in range(2):
            try:
                return await self.post(path, body, LOOKUP_SECONDS)
            except Transient:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.1)
        return await self.post(path, body, LOOKUP_SECONDS)

    async def post(self, path: str, body: Json | None, seconds: float | None = None) -> Json:
        async with self._request(path, body, seconds or REPLY_SECONDS) as response:
            return self._parse(response.status, await response.read(), response.headers)

    async def stream(self, path: str, body: Json) -> AsyncIterator[Json]:
        async with self._request(path, body, REPLY_SECONDS) as response:
            async for line in response.content:
                yield self._parse(response.status, line, response.headers)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    @asynccontextmanager
    async def _request(
        self, path: str, body: Json | None, seconds: float
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        self._session = self._session or self._open()
        try:
            # A redirect could carry the prompts, or the key, to an address nobody chose.
            async with self._session.request(
                "GET" if body is None else "POST",
                path if "://" in path else self.url + path,
                json=body,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(connect=LOOKUP_SECONDS, sock_read=seconds),
            ) as response:
                yield response
        except TimeoutError:
            raise Transient(f"{origin(self.url)} did not answer in time", crowded=True) from None
        except aiohttp.ClientSSLError:
            raise AuditError(
                f"No trusted connection could be made to {origin(self.url)}; check the address, "
                "and whether it should begin with http://."
            ) from None
        except aiohttp.ClientConnectorError:
            raise Transient(f"nothing answers at {origin(self.url)}") from None
        except (aiohttp.ClientError, OSError):
            raise Transient(f"the connection to {origin(self.url)} broke off") from None

    def _open(self) -> aiohttp.ClientSession:
        parts = urlsplit(self.url)
        proxy = None
        if not is_loopback(self.url) and not urllib.request.proxy_bypass(parts.netloc):
            proxy = urllib.request.getproxies().get(parts.scheme)
        secure = parts.scheme == "https"
        trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if secure else True
        connector = aiohttp.TCPConnector(limit=0, ssl=trust)
        return aiohttp.ClientSession(connector=connector, headers=self._headers, proxy=proxy)

    def _parse(self, status: int, raw: bytes, headers: Mapping[str, str]) -> Json:
        text = raw.decode("utf-8", "replace")
        # Servers echo keys. A short one is a placeholder, and hiding it would mangle replies.
        if self._key and len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
        body = None
        with suppress(ValueError):
            body = json.loads(text)
        if isinstance(body, list) and body:
            body = body[0]
        if status == 200 and isinstance(body, dict) and not body.get("error"):
            return body
        if status == 200 and not isinstance(body, dict):
            raise Transient(f"{origin(self.url)} sent something that is not a reply")
        error = (body.get("error") or body) if isinstance(body, dict) else {}
        fields = error if isinstance(error, dict) else {"message": error}
        if status == 200 and isinstance(fields.get("code"), int):
            status = fields["code"]
        message = " ".join(str(fields.get("message") or fields.get("detail") or "").split())[:300]
        raise self._failure(status, message or f"HTTP {status}", json.dumps(error), headers)

    def _failure(
        self, status: int, message: str, details: str, headers: Mapping[str, str]
    ) -> Exception:
        where = origin(self.url)
        if status == 402 or _EMPTY_ACCOUNT.search(details):
            return AuditError(f"The account at {where} has no credit left; add some, then resume.")
        if status == 401 or _BAD_KEY.search(details):
            if not self._key:
                return AuditError(f"{where} needs a key; name its variable in the model's key_env.")
            return AuditError(f"{where} does not accept the key; check it, then try again.")
        if 300 <= status < 400:
            return AuditError(f"{self.url} redirects elsewhere; give the server's final address.")
        if status == 200 and "unexpected endpoint" in message.lower():
            return AuditError(f"{self.url} is not the API's address; add /v1 to its end.")
        if status in (429, 503, 529):
            reason = "is limiting the request rate" if status == 429 else "is overloaded"
            return Transient(f"{where} {reason}", wait=_retry_after(headers), crowded=True)
        if status in (200, 408, 409) or status >= 500:
            return Transient(f"{where} failed ({message})", wait=_retry_after(headers))
        return Refusal(status, message, details)


@contextmanager
def expecting_reply(url: str) -> Iterator[None]:
    """Servers do not validate their replies: a wrong shape is a failed request, not an answer."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError):
        raise Transient(f"{origin(url)} sent a malformed reply") from None


def text_of(value: object) -> str:
    if not isinstance(value, str | None):
        raise TypeError(value)
    # JSON can hold half an emoji, which SQLite cannot.
    return (value or "").encode("utf-8", "replace").decode()


def count_of(value: object) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**31 else None


def top_tokens(entry: Json) -> list[tuple[str, float]]:
    """The alternatives at one position, likeliest first."""
    tokens = [(text_of(each["token"]), float(each["logprob"])) for each in entry["top_logprobs"]]
    return sorted((each for each in tokens if math.isfinite(each[1])), key=lambda each: -each[1])


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return None
