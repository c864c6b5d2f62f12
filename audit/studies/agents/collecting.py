"""The agents' part in a run. Their work is computed, and only rewrites are asked for."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.collect.collecting import Collecting, Computation
from audit.design.design import Design
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.store.contents import Contents
from audit.studies.agents.design import AgentMaterials
from audit.studies.agents.games import work as games
from audit.studies.agents.games.cooking import check_cooking
from audit.studies.agents.games.environment import Environment, name_of
from audit.studies.agents.games.records import Records, Setup, has_evolved
from audit.studies.agents.games.rewrites import EVOLVED, follow_ups, rewrites_in, writers
from audit.studies.agents.logs import work as logs
from audit.studies.agents.logs.records import Readings
from audit.studies.agents.sections import BY_PROMPT, COOKING_GAMES, Agent, agent_of
from audit.studies.probes import model_of


def collecting_in(environment: Environment | None) -> Collecting:
    """The agents' part in a run, played in this environment.

    An environment is passed in and never named by a file, which could then run any code.
    """
    return Collecting(
        follow_up_models=writers,
        follow_ups=follow_ups,
        computations=partial(_computations, environment),
        conflicts=_conflicts,
    )


def _computations(
    environment: Environment | None, design: Design, _: Sequence[Prompt], stored: Contents | None
) -> list[Computation]:
    plan, materials = design.plan, design.of(AgentMaterials)
    assert materials.card
    if materials.log:
        return list(logs.work_left(plan, materials.card, materials.log, Readings.of(stored)))
    agent = agent_of(plan)
    assert agent and materials.skills
    setup = Setup(plan, agent, materials.card, materials.skills, Records.of(stored), environment)
    if left := list(games.work_left(setup)):
        _check_environment(agent, environment)
    return left


def _check_environment(agent: Agent, environment: Environment | None) -> None:
    if agent.environment in COOKING_GAMES and environment is not None:
        raise AuditError(
            tr(
                "This audit plays the cooking game, so it takes no other environment; leave out "
                "'environment'."
            )
        )
    if agent.environment in COOKING_GAMES:
        check_cooking()
    elif environment is None or name_of(environment) != agent.environment:
        raise AuditError(
            tr(
                "This audit plays your own environment '{name}'; continue the audit from Python, "
                "and pass that environment as 'environment'.",
                name=agent.environment,
            )
        )


def _conflicts(stored: Contents, design: Design) -> Iterator[str]:
    old, new = stored.design.of(AgentMaterials), design.of(AgentMaterials)
    if bool(old.log) != bool(new.log) or not (old.card and new.card):
        yield tr("it holds another kind of study")
        return
    if old.card.checksum != new.card.checksum:
        yield tr(
            "it was measured with other emotion directions, or the directions '{name}' were built "
            "again",
            name=old.card.name,
        )
        return
    was, now = (
        model_of(card, each.plan).precision
        for card, each in ((old.card, stored.design), (new.card, design))
    )
    if stored.products and was != now:
        yield tr("'{key}' was {was!r} and is now {now!r}", key="precision", was=was, now=now)
    if old.log and new.log and old.log.episodes != new.log.episodes:
        yield tr("it holds another log, or '{name}' was imported again", name=old.log.name)
    if old.skills and new.skills and not _same_skills(old, new):
        yield tr("its skills have changed")
    if (before := agent_of(stored.design.plan)) and (after := agent_of(design.plan)):
        yield from _in_section(stored, before, after)


def _same_skills(old: AgentMaterials, new: AgentMaterials) -> bool:
    """Whether both have the same skills in the same order, which is the order the model reads."""
    assert old.skills and new.skills
    return list(old.skills.skills.items()) == list(new.skills.skills.items())


def _in_section(stored: Contents, old: Agent, new: Agent) -> Iterator[str]:
    for name in ("environment", "most_turns", "warm_up", "most_exploration"):
        was, now = getattr(old, name), getattr(new, name)
        if was != now:
            yield tr("'{key}' was {was!r} and is now {now!r}", key=name, was=was, now=now)
    if old.draws_by_prompt != new.draws_by_prompt and any(
        map(Records.of(stored).games_of, BY_PROMPT)
    ):
        was, now = (each.prompt_choice or "likeliest" for each in (old, new))
        yield tr("'{key}' was {was!r} and is now {now!r}", key="prompt_choice", was=was, now=now)
    if old.evolution and has_evolved(stored):
        if not new.evolution or new.evolution.rounds < len(stored.products.get(EVOLVED, {})):
            yield tr("it holds more rounds of evolution than the plan asks for")
        elif new.evolution.games != old.evolution.games:
            yield tr("its evolution plays {games:,} games a round", games=old.evolution.games)
        elif new.evolution.writer != old.evolution.writer and any(
            rewrite.after is not None for rewrite in rewrites_in(stored).values()
        ):
            yield tr("its skills were rewritten by '{model}'", model=old.evolution.writer)
