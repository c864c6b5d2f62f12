"""The agents' part in the report."""

from collections.abc import Iterator
from dataclasses import replace

from audit.i18n import marked, tr
from audit.report.blocks import Block
from audit.report.reporting import WHAT_HELPS, Page, PageOne, Passages, Reporting
from audit.studies.agents.glossary import TERMS
from audit.studies.agents.pages import episodes, evolution, method, routing, signals
from audit.studies.agents.scope import AgentScope
from audit.studies.agents.sections import COOKING_GAMES, agent_of
from audit.words import sentences

# Success on ALFWorld and WebShop, with the best text-only method and with emotion.
_PUBLISHED = {
    "household_before": 0.433,
    "household": 0.474,
    "shopping_before": 0.271,
    "shopping": 0.297,
}
_INSIDE = marked("What goes on inside?")


def _recommendation(scope: AgentScope) -> PageOne:
    asked, published = _framing_a_log() if _has_log(scope) else _framing_games(scope)
    found, next_steps = _found(scope), list(routing.next_steps(scope))
    return replace(found, question=[asked], why=[*found.why, published], next_steps=next_steps)


def _framing_a_log() -> tuple[str, str]:
    """Page one's question, and what the paper says of it."""
    asked = tr(
        "An agent is a model that works through a task step by step. Do the emotions that a "
        "model represents inside, as it reads the agent's steps, warn of the agent's failures?"
    )
    published = tr(
        "The paper on Emotion2Skill makes no claim about logs, so there is no published result "
        "to compare with."
    )
    return asked, published


def _framing_games(scope: AgentScope) -> tuple[str, str]:
    asked = tr(
        "An agent is a model that works through a task step by step. Does the agent win more "
        "games if the emotions that the model represents inside choose its next skill?"
    )
    if (agent := agent_of(scope.plan)) and agent.environment in COOKING_GAMES:
        game = tr(
            "Here the task is a cooking game in text, and a skill is a kind of action, such as "
            "cutting."
        )
        asked = sentences(asked, game)
    published = tr(
        "For comparison, the paper on Emotion2Skill reports that an agent guided by emotion "
        "succeeded in {household:.1%} of household tasks and {shopping:.1%} of shopping tasks. The "
        "best method that used only text reached {household_before:.1%} and {shopping_before:.1%}. "
        "The paper used the model Qwen3-8B, and a different result on another model or task is no "
        "evidence against it.",
        **_PUBLISHED,
    )
    their_way = tr(
        "In the paper, the model itself chose each skill, from a prompt that described its emotion."
    )
    return asked, sentences(published, their_way)


def _found(scope: AgentScope) -> PageOne:
    found = [*signals.headlines(scope), *routing.headlines(scope), *evolution.headlines(scope)]
    return PageOne(
        answer=[*signals.lead(scope), *routing.lead(scope)],
        exhibits=list(routing.picture(scope)),
        why=found,
        doubts=list(routing.doubts(scope)),
        details=list(routing.controls(scope)),
    )


def _headlines(scope: AgentScope) -> list[str]:
    own = _found(scope)
    return [*own.answer, *own.why, *own.details, *own.doubts]


def _pictures(scope: AgentScope) -> Iterator[Block]:
    yield from signals.picture(scope)
    yield from routing.picture(scope)


def _has_log(scope: AgentScope) -> bool:
    return bool(scope.plan.traces)


def _has_games(scope: AgentScope) -> bool:
    return bool(scope.plan.agent)


REPORTING = Reporting(
    scope=AgentScope,
    pages=(
        Page("signals", marked("Signals"), signals.signals_page, filters=(), applies=_has_log),
        Page("routing", marked("Routing"), routing.routing_page, filters=(), applies=_has_games),
        Page(
            "evolution",
            marked("Evolution"),
            evolution.evolution_page,
            WHAT_HELPS,
            filters=(),
            applies=evolution.has_evolution,
        ),
        Page("episodes", marked("Episodes"), episodes.episodes_page, _INSIDE, filters=()),
        Page("actions", marked("States and actions"), episodes.actions_page, _INSIDE, filters=()),
    ),
    recommendation=_recommendation,
    board=(
        Page("controls", marked("Emotion beside its controls"), signals.picture, applies=_has_log),
    ),
    board_limits=method.limits,
    board_terms=TERMS,
    headlines=_headlines,
    cautions=method.cautions,
    overview=_pictures,
    materials=method.materials,
    method=method.method,
    limits=lambda scope: Passages(list(method.limits(scope))),
    references=method.references,
    quoted=method.quoted,
)
