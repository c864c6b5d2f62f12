"""The provider seam: who can serve a model. Each one's module is imported when it is needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from audit.errors import AuditError
from audit.i18n import marked, tr
from audit.prompts.prompt import Prompt
from audit.providers.addresses import (
    hosted_preset,
    is_cloud_name,
    is_loopback,
    ollama_address,
    openai_address,
    service_address,
)
from audit.providers.approvals import KeyUse
from audit.providers.batching import Batches
from audit.providers.keys import variable_for
from audit.providers.protocol import Client
from audit.providers.service_template import MESSAGES, SERVICE, uses
from audit.providers.spec import ModelSpec
from audit.registry import Registry


@dataclass(frozen=True)
class Provider:
    title: str
    # Makes the client, given the model and whether the audit is offline.
    client: Callable[[ModelSpec, bool], Client]
    # The model's own address or else the default; None where there is no server.
    address: Callable[[ModelSpec], str | None]
    # The assumed range, from a small model on a laptop to a large one.
    seconds_a_request: tuple[float, float]
    # Whether it serves requests side by side, so that more in flight finish sooner.
    parallel: bool = False
    # Whether it runs in this process: its activations can be read, and its work not cancelled.
    in_process: bool = False
    # Whether anyone may run such a server, so that its address says more than its title.
    known_by_address: bool = False
    # Makes the vendor's batch service, given the client.
    batches: Callable[[Any], Batches] | None = None
    # Whether it is a product's own service, which takes no sampling settings and gives only text.
    is_service: bool = False


def _ollama(spec: ModelSpec, offline: bool) -> Client:
    from audit.providers.ollama import Ollama

    return Ollama(spec, ollama_address(spec), offline)


def _openai(spec: ModelSpec, offline: bool) -> Client:
    from audit.providers.openai import OpenAICompatible

    return OpenAICompatible(spec, openai_address(spec))


def _openai_batches(client: Any) -> Batches:
    from audit.providers.openai_batches import FileBatches, InlineBatches

    preset = hosted_preset(client.url)
    return InlineBatches(client) if preset and preset.batches == "inline" else FileBatches(client)


def _builtin(spec: ModelSpec, offline: bool) -> Client:
    from audit.providers.builtin import Builtin

    return Builtin(spec, offline)


def _service(spec: ModelSpec, offline: bool) -> Client:
    from audit.providers.service import Service

    return Service(spec)


def _imported(spec: ModelSpec, offline: bool) -> Client:
    raise AuditError(
        tr(
            "The replies of '{model}' were collected elsewhere, so that model cannot be asked "
            "here. To add replies, import all the files again.",
            model=spec.label,
        )
    )


IMPORTED = "imported"

PROVIDERS = Registry(
    marked("There is no provider '{key}'; {fix}"),
    {
        "ollama": Provider(marked("Ollama"), _ollama, ollama_address, (0.1, 2.0)),
        "openai": Provider(
            marked("API"),
            _openai,
            openai_address,
            (0.4, 4.0),
            parallel=True,
            known_by_address=True,
            batches=_openai_batches,
        ),
        "builtin": Provider(
            marked("Built-in engine"), _builtin, lambda _: None, (0.05, 0.5), in_process=True
        ),
        SERVICE: Provider(
            marked("Your own service"),
            _service,
            service_address,
            (1.0, 10.0),
            parallel=True,
            is_service=True,
        ),
        IMPORTED: Provider(marked("Collected elsewhere"), _imported, lambda _: None, (0.0, 0.0)),
    },
)


def provider_of(spec: ModelSpec) -> Provider:
    return PROVIDERS[spec.provider]


def client_for(spec: ModelSpec, offline: bool) -> Client:
    return provider_of(spec).client(spec, offline)


def address_of(spec: ModelSpec) -> str | None:
    return provider_of(spec).address(spec)


def is_remote(spec: ModelSpec) -> bool:
    """Whether prompts leave this machine, as far as the plan alone can tell."""
    address = address_of(spec)
    return address is not None and (not is_loopback(address) or is_cloud_name(spec.name))


def key_use_of(spec: ModelSpec) -> KeyUse | None:
    """The variable whose key it is sent with, if any, and where that goes."""
    address = address_of(spec)
    variable = variable_for(address, spec.key_env) if address else None
    return KeyUse.at(address, variable) if address and variable else None


def may_charge(spec: ModelSpec) -> bool:
    """Whether the model may cost money: by its price, or else if it is remote or takes a key.

    A local server that takes a key may be a gateway.
    """
    if spec.price:
        return spec.price.of(1, 1) > 0
    return is_remote(spec) or key_use_of(spec) is not None


def requests_to_ask(spec: ModelSpec, prompt: Prompt) -> int:
    """The most requests per reply: one, or one per user turn if a service takes single messages."""
    if not provider_of(spec).is_service or uses(spec.body, MESSAGES):
        return 1
    return max(1, sum(message["role"] == "user" for message in prompt.messages))


def check_service(spec: ModelSpec) -> None:
    """Raise ValueError if a custom service's address belongs to a known vendor."""
    # A vendor's key goes to that vendor without approval, so a plan must not choose the request.
    if vendor := hosted_preset(service_address(spec)):
        raise ValueError(
            tr(
                "this address belongs to {vendor}; use the provider 'openai', or Add API in the "
                "window",
                vendor=vendor.name,
            )
        )


def check_batches(spec: ModelSpec, offline: bool) -> None:
    """Raise ValueError if the model cannot use batches: offline, or with no batch service."""
    if offline:
        raise ValueError(
            tr(
                "an offline audit sends no batches; turn 'batch' off for '{label}'",
                label=spec.label,
            )
        )
    address = address_of(spec) if provider_of(spec).batches else None
    preset = hosted_preset(address) if address else None
    if not address or (preset and not preset.batches):
        raise ValueError(
            tr(
                "the server of '{label}' has no batch service that this app can use; turn 'batch' "
                "off, or reach the model through OpenRouter",
                label=spec.label,
            )
        )


def leaves_machine(spec: ModelSpec) -> AuditError:
    return AuditError(
        tr(
            "The audit is offline, but '{model}' does not run on this machine; remove that model, "
            "or turn off Offline.",
            model=spec.label,
        )
    )
