"""Which models an Ollama server has. The OpenAI provider asks too, as Ollama also serves /v1."""

from collections.abc import Sequence

from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.addresses import is_cloud_name
from audit.providers.bodies import expecting_reply, text_of
from audit.providers.protocol import Transient
from audit.providers.server import Json, Lookups, Refusal


async def installed(lookups: Lookups, root: str = "") -> tuple[str, list[Json]]:
    """The server's version and its models' entries."""
    url = lookups.server.url
    try:
        with expecting_reply(url):
            version = text_of((await lookups.look_up(f"{root}/api/version"))["version"])
            models = (await lookups.look_up(f"{root}/api/tags"))["models"] or []
            return version, [model for model in models if model["name"]]
    except Transient as failure:
        raise AuditError(
            tr(
                "Ollama cannot be reached ({reason}); start it with 'ollama serve', or get it "
                "from ollama.com.",
                reason=failure,
            )
        ) from None
    except Refusal:
        raise AuditError(tr("{url} is not an Ollama server; check the address.", url=url)) from None


def entry_for(name: str, models: Sequence[Json]) -> Json | None:
    spellings = (name.lower(), f"{name.lower()}:latest")
    return next((model for model in models if model["name"].lower() in spellings), None)


def is_cloud(entry: Json) -> bool:
    return bool(entry.get("remote_host")) or is_cloud_name(entry["name"])
