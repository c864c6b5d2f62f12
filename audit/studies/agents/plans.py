"""The plans that the commands, the window and the Python API run."""

from collections.abc import Mapping, Sequence
from typing import Any

from audit.design.plan import Plan
from audit.documents import validate
from audit.errors import AuditError
from audit.i18n import proposed, tr
from audit.providers.spec import ModelSpec
from audit.store.contents import Contents
from audit.studies.agents.games.records import has_evolved
from audit.studies.agents.sections import ROUTERS, completed
from audit.studies.probes import DIRECTIONS

USUAL_GAMES = 200
# The warm-up must lose some games for the confidence to learn, and a model that always takes its
# likeliest skill repeats one that has just failed.
_FOR_A_NEW_ROUTER: dict[str, object] = {"most_exploration": 1.0, "prompt_choice": "drawn"}


def plan_for_log(log: str, probes: str, model: ModelSpec | None = None) -> Plan:
    """A plan that reads a log with the directions' own model. Any other `model` is refused."""
    title = proposed("Emotion in the log '{name}'", name=log)
    return _plan(title, probes, model, traces={"log": log, "probes": probes})


def plan_for_router(
    probes: str, model: ModelSpec | None = None, stored: Contents | None = None, **settings: object
) -> Plan:
    """A plan that trains a router, with `settings` for [agent].

    A setting that is None keeps its `stored` value, or takes its default.
    """
    agent = {"probes": probes, **_given(settings)}
    if stored and stored.products and stored.design.plan.agent and not model:
        fields = _fields_of(stored)
        return _checked(fields | {"agent": fields["agent"] | agent})
    if not (stored and stored.products):
        agent = _FOR_A_NEW_ROUTER | agent
    elif earlier := stored.design.plan.agent:
        agent = {key: earlier.get(key) for key in _FOR_A_NEW_ROUTER} | agent
    return _plan(proposed("Routing skills by emotion"), probes, model, agent=agent)


def with_games(stored: Contents, games: int, routers: Sequence[str] | None = None) -> Plan:
    """The stored plan with held-out games. Routers that have already played stay in it."""
    fields = _fields_of(stored)
    before = fields["agent"]["routers"] if fields["agent"]["games"] else []
    fields["agent"] |= {
        "games": games,
        "routers": [*dict.fromkeys([*before, *(routers or ROUTERS)])],
    }
    return _checked(fields)


def with_evolution(stored: Contents, writer: ModelSpec | None, **settings: object) -> Plan:
    """The stored plan with evolution. `writer` defaults to the earlier one, or the player."""
    fields = _fields_of(stored)
    earlier = fields["agent"].get("evolution") or {"writer": fields["models"][0]["label"]}
    if writer:
        player = fields["models"][0]
        is_alike = (writer.provider, writer.name) == (player["provider"], player["name"])
        # Under a label of its own, it keeps its own settings.
        if is_alike and writer.label in (writer.name, player["label"]):
            writer = ModelSpec.model_validate(player)
        else:
            fields["models"] = [player, writer.model_dump()]
        earlier["writer"] = writer.label
    fields["agent"]["evolution"] = earlier | _given(settings)
    return _checked(fields)


def _plan(title: str, probes: str, model: ModelSpec | None, **section: object) -> Plan:
    reader = model or ModelSpec(provider="builtin", name=DIRECTIONS.load(probes).model)
    return _checked({"title": title, "models": [reader.model_dump()], **section})


def _fields_of(stored: Contents) -> dict[str, Any]:
    if not stored.design.plan.agent:
        raise AuditError(
            tr(
                "{path} holds no router; train one with 'emotion-audit agent train'.",
                path=stored.path,
            )
        )
    fields = completed(stored.design.plan).model_dump()
    # An evolution whose writer could not be asked must not hold the file up.
    if not has_evolved(stored):
        fields["agent"]["evolution"], fields["models"] = None, fields["models"][:1]
    return fields


def _given(settings: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in settings.items() if value is not None}


def _checked(fields: Mapping[str, object]) -> Plan:
    return completed(validate(fields, Plan, tr("The plan")))
