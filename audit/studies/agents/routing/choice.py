"""A router's answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    """`confidence` is the router's guess that the episode will succeed.

    `sentence` describes the state, for the agent's prompts. At a low confidence it is empty.
    """

    skill: str
    confidence: float | None = None
    sentence: str = ""
