"""A developer's own environment, with its mistakes named before they can pass for results."""

from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from audit.errors import AuditError
from audit.i18n import tr
from audit.studies.agents.games.environment import Environment, Seen
from audit.words import printable

_SEEN = TypeAdapter(Seen)


def name_of(environment: Environment) -> str:
    """As its audit file knows it."""
    methods = (getattr(environment, name, None) for name in ("reset", "step"))
    if isinstance(environment, type) or not all(map(callable, methods)):
        raise AuditError(
            tr("An environment is an object with 'reset' and 'step'; pass one, and not its class.")
        )
    return type(environment).__name__.strip("_")


class Checked:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def reset(self, seed: int) -> Seen:
        return _checked(self._environment.reset(seed), "reset")

    def step(self, action: str) -> Seen:
        return _checked(self._environment.step(action), "step")


def _checked(given: object, method: str) -> Seen:
    if not isinstance(given, Seen):
        raise AuditError(
            tr(
                "The environment's '{method}' gave a {kind}; return an agents.Seen.",
                method=method,
                kind=type(given).__name__,
            )
        )
    try:
        seen = _SEEN.validate_python(vars(given))
    except ValidationError as error:
        first = error.errors()[0]
        raise AuditError(
            tr(
                "The environment's '{method}' gave an unusable '{field}' ({reason}); mend that.",
                method=method,
                field=first["loc"][0],
                reason=first["msg"],
            )
        ) from None
    if seen.advice and not seen.done and seen.advice not in seen.actions:
        raise AuditError(
            tr(
                "The environment advised “{advice}”, which is not among its actions; advise one "
                "of those, or nothing.",
                advice=seen.advice,
            )
        )
    return replace(seen, observation=printable(seen.observation), task=printable(seen.task))
