"""From a plan's model to the provider that serves it."""

from audit.providers.addresses import address_of
from audit.providers.builtin import Builtin
from audit.providers.ollama import Ollama
from audit.providers.openai import OpenAICompatible
from audit.providers.protocol import Provider
from audit.study.plan import ModelSpec


def provider_for(spec: ModelSpec, offline: bool) -> Provider:
    url = address_of(spec)
    if url is None:
        return Builtin(spec, offline)
    return Ollama(spec, url, offline) if spec.provider == "ollama" else OpenAICompatible(spec, url)
