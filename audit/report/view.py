"""The part of an audit that a page shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """What is left as None takes the audit's main value: see `Scope`."""

    model: str | None = None
    persona: str | None = None
    language: str | None = None
    temperature: float | None = None
    variant: str | None = None
    arm: str | None = None
