"""Finding out which models there are, and getting more. Each call blocks until it is done."""

import asyncio
import shutil
import subprocess
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from audit.errors import AuditError
from audit.providers import ollama, openai
from audit.providers.addresses import default_ollama, is_loopback
from audit.providers.protocol import Transient
from audit.providers.server import Json, Refusal, Server
from audit.providers.spec import ModelSpec, Price

T = TypeVar("T")
START_SECONDS = 20


class Offer(NamedTuple):
    spec: ModelSpec
    remote: bool


def ollama_models(url: str | None = None) -> list[Offer]:
    address = url or default_ollama()
    _, entries = _using(Server(address), ollama.installed)
    return [
        Offer(
            ModelSpec(provider="ollama", name=entry["name"].removesuffix(":latest"), url=url),
            ollama.is_cloud(entry) or not is_loopback(address),
        )
        for entry in entries
    ]


def api_models(url: str, key_env: str | None, key: str | None) -> list[ModelSpec]:
    entries = _using(openai.connect(url, key), openai.served)
    if entries is None:
        raise AuditError(
            f"{url} gives no list of models; check the address, which usually ends in /v1, "
            "or type the model's name."
        )
    return [
        ModelSpec(provider="openai", name=name, url=url, key_env=key_env, price=_price(entry))
        for name, entry in sorted(entries.items())
    ]


def start_ollama() -> bool:
    """Start the installed Ollama at its default address. False if there is none to start."""
    program = shutil.which("ollama")
    if not program or not is_loopback(default_ollama()):
        return False
    quiet = subprocess.DEVNULL
    # It is the user's own server from here on, and outlives the window.
    process = subprocess.Popen(
        [program, "serve"], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(AuditError):
            ollama_models()
            return True
        time.sleep(0.25)
    raise AuditError("Ollama is installed but did not start; run 'ollama serve' to see why.")


def pull(name: str, report: Callable[[str, int, int], None]) -> None:
    """Pull an Ollama model, reporting (status, bytes, total). An error in `report` cancels it."""

    async def follow(server: Server) -> bool:
        layers: dict[str, Json] = {}
        async for event in server.stream("/api/pull", {"model": name}):
            if event.get("status") == "success":
                return True
            if "digest" in event:
                layers[event["digest"]] = event
            done, total = (
                sum(e.get(k, 0) for e in layers.values()) for k in ("completed", "total")
            )
            report(str(event.get("status", "")), done, total)
        return False

    reason = "the download broke off"
    try:
        if _using(Server(default_ollama()), follow):
            return
    except (Transient, Refusal) as failure:
        reason = str(failure)
    raise AuditError(f"'{name}' was not pulled: {reason}; check the name and the network.")


def _price(entry: Json) -> Price | None:
    """OpenRouter lists dollars a token."""
    with suppress(KeyError, TypeError, ValueError):
        per_token = entry["pricing"]
        return Price(
            input=round(float(per_token["prompt"]) * 1e6, 6),
            output=round(float(per_token["completion"]) * 1e6, 6),
        )
    return None


def _using(server: Server, work: Callable[[Server], Awaitable[T]]) -> T:
    async def run() -> T:
        try:
            return await work(server)
        finally:
            await server.close()

    return asyncio.run(run())
