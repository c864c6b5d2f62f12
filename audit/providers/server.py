"""The rules for talking to a model server, whichever client does it.

They say what may be sent and by which route, and sort every failure into retry, stop or refusal.
"""

import asyncio
import json
import re
import ssl
import sys
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Protocol, TypeVar
from urllib.parse import urlsplit

import truststore

from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.addresses import is_loopback, origin
from audit.providers.bodies import bounded, text_of
from audit.providers.extras import KEY
from audit.providers.protocol import TRIES_IF_SURE, TRIES_IF_UNSURE, Transient

Json = dict[str, Any]
T = TypeVar("T")

REPLY_SECONDS = 600.0
LOOKUP_SECONDS = 10.0
KEEP_ALIVE_SECONDS = 15.0

# The clients' other headers describe this machine, or come from its environment.
_KEPT_HEADERS = ("Accept-Encoding", "Content-Type", "Cookie")
_USER_AGENT = f"Python/{sys.version_info.major}.{sys.version_info.minor}"
_EMPTY_ACCOUNT = re.compile(
    "insufficient_quota|credit_balance_exhausted|credit balance is too low|spend(?:ing)?[_ ]limit"
    r"|reached your [\w ]*usage limits"
)
# The model may have answered, and a gateway in front of it failed or gave up waiting.
_CUT_SHORT = (200, 408, 502, 504, 520, 524)
_ABORTED = "token repeat limit"
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|(?i:valid API key|API key not valid)")


class Refusal(Exception):
    """The server understood the request and will not serve it as it stands."""

    def __init__(self, status: int, message: str, details: str = "") -> None:
        super().__init__(message)
        self.status, self.details = status, details


class Server:
    """A server's address, headers and key.

    The key is sent as a Bearer token, unless one of `headers` or the request itself places it.
    """

    def __init__(
        self,
        url: str,
        key: str | None = None,
        headers: Json | None = None,
        key_is_placed: bool = False,
    ) -> None:
        self.url, _, self._query = url.partition("?")
        self._key = key
        given = headers or {}
        own = {name.title(): value.replace(KEY, key or "") for name, value in given.items()}
        self._headers = {"User-Agent": _USER_AGENT, **own}
        if key and not key_is_placed and not any(KEY in value for value in given.values()):
            self._headers["Authorization"] = f"Bearer {key}"
        self._turnstile = asyncio.Lock()

    def at(self, path: str) -> str:
        """The full URL for `path`, which is relative to the server's address or absolute."""
        address = path if "://" in path else self.url + path
        return f"{address}?{self._query}" if self._query else address

    async def read(self, chunks: AsyncIterator[bytes], waited: float, lookup: bool) -> bytes:
        """The body of a response whose headers took `waited` seconds."""
        left = (LOOKUP_SECONDS if lookup else REPLY_SECONDS) - waited
        return await bounded(self.url, chunks, asyncio.get_running_loop().time() + left)

    async def wait_for_turn(self) -> None:
        """Let the request before this one leave first.

        A client takes a millisecond over each. Without turns, the event loop prepares all that are
        due before it sends any, and they come back as one crowd, round after round.
        """
        async with self._turnstile:
            await asyncio.sleep(0)

    def headers_for(self, proposed: Mapping[str, str]) -> dict[str, str]:
        """The headers to send, in place of those that a client proposes."""
        return {name: proposed[name] for name in _KEPT_HEADERS if name in proposed} | self._headers

    def proxy(self) -> str | None:
        parts = urlsplit(self.url)
        if is_loopback(self.url) or urllib.request.proxy_bypass(parts.netloc):
            return None
        address = urllib.request.getproxies().get(parts.scheme)
        if address is None or address.lower().startswith("https://"):
            return address
        # The clients speak no SOCKS, but many SOCKS proxies take HTTP on the same port.
        return f"http://{address.split('://', 1)[-1]}"

    @contextmanager
    def reaching(
        self, failures: tuple[type[Exception], ...], unconnected: type[Exception]
    ) -> Iterator[None]:
        """Turn the HTTP client's `failures` into ours. `unconnected` means it never connected."""
        try:
            yield
        except failures as error:
            raise self._lost(list(_causes(error)), unconnected) from None

    def parse(self, status: int, raw: bytes, headers: Mapping[str, str]) -> Json:
        """The JSON body of a successful response. Otherwise raises the error from `failure`."""
        status, body = 200 if status in (201, 202) else status, None
        with suppress(ValueError, RecursionError):
            body = json.loads(self.text_of(raw))
        if isinstance(body, list) and body:
            body = body[0]
        if status == 200 and isinstance(body, dict) and not body.get("error"):
            return body
        if status == 200 and not isinstance(body, dict):
            raise self.not_a_reply()
        error = (body.get("error") or body) if isinstance(body, dict) else {}
        raise self.failure(status, error, headers)

    def text_of(self, raw: bytes) -> str:
        return self.hidden(raw.decode("utf-8", "replace"))

    def hidden(self, text: str) -> str:
        """Replace the key with [key], since servers echo keys.

        A short key is a placeholder, and hiding it would mangle replies.
        """
        if self._key and len(self._key) >= 8:
            for spelling in self.spellings_of(self._key):
                text = text.replace(spelling, "[key]")
        return text

    def spellings_of(self, key: str) -> list[str]:
        return [key]

    def not_a_reply(self) -> Transient:
        reason = tr("{server} sent something that is not a reply", server=origin(self.url))
        return Transient(reason, tries=TRIES_IF_UNSURE, lost=True)

    def failure(self, status: int, error: object, headers: Mapping[str, str]) -> Exception:
        """The exception to raise for an error that the server reports."""
        fields: Json = error if isinstance(error, dict) else {"message": error}
        if status == 200 and isinstance(fields.get("code"), int):
            status = fields["code"]
        said = text_of(" ".join(_words_in(fields).split()))
        message, details = said[:300] or f"HTTP {status}", json.dumps(error)
        wait = _retry_after(headers)
        # OpenRouter answers so while requests in flight hold the account's credit.
        only_for_now = status == 402 and wait is not None
        if not only_for_now and (fix := self._fix(status, message, details)):
            return AuditError(fix)
        values = {"server": origin(self.url), "reason": message}
        if status == 429 or only_for_now:
            reason = tr("{server} is limiting the request rate ({reason})", **values)
            return Transient(reason, wait=wait, crowded=True, said=message)
        if status in (503, 529):
            reason = tr("{server} is overloaded ({reason})", **values)
            return Transient(reason, wait=wait, crowded=True, said=message)
        if status in (200, 408, 409) or status >= 500:
            reason = tr("{server} failed ({reason})", **values)
            tries = TRIES_IF_SURE if _ABORTED in message else TRIES_IF_UNSURE
            return Transient(
                reason, wait=wait, tries=tries, said=message, lost=status in _CUT_SHORT
            )
        return Refusal(status, message, details)

    def _fix(self, status: int, message: str, details: str) -> str | None:
        """What the user must do, if no request can succeed until then."""
        where = origin(self.url)
        if status == 402 or _EMPTY_ACCOUNT.search(details):
            return tr(
                "The account at {server} has no credit left, or has reached its spending limit "
                "({reason}); add credit or raise the limit, then resume.",
                server=where,
                reason=message,
            )
        if status == 401 or _BAD_KEY.search(details):
            if not self._key:
                return tr(
                    "{server} needs a key; name the key's environment variable in the model's "
                    "key_env.",
                    server=where,
                )
            return tr("{server} does not accept the key; check it, then try again.", server=where)
        if 300 <= status < 400:
            return tr("{url} redirects elsewhere; give the server's final address.", url=self.url)
        if status == 200 and "unexpected endpoint" in message.lower():
            return tr("{url} is not the API's address; add /v1 to its end.", url=self.url)
        return None

    def _lost(self, causes: list[BaseException], unconnected: type[Exception]) -> Exception:
        where = origin(self.url)
        for cause in causes:
            if isinstance(cause, Transient):
                return cause
        if any(isinstance(cause, TimeoutError) for cause in causes):
            reason = tr("{server} did not answer in time", server=where)
            sent = not any(re.search("Connect(ion)?Timeout|Pool", type(c).__name__) for c in causes)
            return Transient(reason, crowded=True, tries=TRIES_IF_SURE if sent else None, lost=sent)
        if not any(isinstance(cause, unconnected) for cause in causes):
            reason = tr("the connection to {server} broke off", server=where)
            return Transient(reason, tries=TRIES_IF_UNSURE, lost=True)
        # Its other subclasses only say that the line went dead.
        if any(type(cause) in (ssl.SSLError, ssl.SSLCertVerificationError) for cause in causes):
            return AuditError(
                tr(
                    "No trusted connection could be made to {server}; check the address, "
                    "and whether it should begin with http://.",
                    server=where,
                )
            )
        return Transient(tr("nothing answers at {server}", server=where))


class Lookups(Protocol):
    """Asks a server about itself."""

    server: Server

    async def look_up(self, path: str) -> Json: ...


def system_trust() -> ssl.SSLContext:
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def timeouts(lookup: bool) -> dict[str, float]:
    """The seconds allowed for each step of a request."""
    silence = LOOKUP_SECONDS if lookup else REPLY_SECONDS
    return {"pool": LOOKUP_SECONDS, "connect": LOOKUP_SECONDS, "write": silence, "read": silence}


async def with_short_retry(ask: Callable[[], Awaitable[T]]) -> T:
    """A question about the server. Someone is waiting, so a hiccup gets only a short retry."""
    deadline = time.monotonic() + LOOKUP_SECONDS / 2
    for _ in range(2):
        try:
            return await ask()
        except Transient:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.1)
    return await ask()


def _words_in(error: Json) -> str:
    """The error's message, plus the host's from `metadata.raw`, since OpenRouter's says little."""
    said, metadata = str(error.get("message") or error.get("detail") or ""), error.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    with suppress(ValueError, TypeError, LookupError, RecursionError):
        inner: Any = json.loads(raw) if isinstance(raw, str) else raw
        raw = (inner[0] if isinstance(inner, list) else inner)["error"]["message"]
    return f"{said}: {raw}" if raw else said


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and its chain of causes. Clients wrap errors in types that can mislead."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return None
