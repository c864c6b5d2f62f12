"""How a log was read or the games were played, and what that cannot show."""

from collections.abc import Iterator

from audit.i18n import restated_if_proposed, tr, trn
from audit.report import terms
from audit.report.reporting import Passages
from audit.studies.agents import limits as fixed
from audit.studies.agents.games.records import WARM_UP
from audit.studies.agents.logs.library import Log
from audit.studies.agents.names import game_name
from audit.studies.agents.scope import AgentScope
from audit.studies.agents.sections import BY_PROMPT, COOKING_GAMES, agent_of
from audit.studies.probes import one_language
from audit.words import alternatives, listed


def materials(scope: AgentScope) -> Iterator[str]:
    if log := scope.data.log:
        yield trn(
            "{count:,} episode of the log '{name}'",
            "{count:,} episodes of the log '{name}'",
            len(log.episodes),
            name=log.name,
        )
    elif agent := agent_of(scope.plan):
        if agent.environment in COOKING_GAMES:
            yield tr("textworld-express's game “{game}”", game=game_name(agent.environment))
        else:
            yield tr("the auditor's own environment '{name}'", name=agent.environment)


def method(scope: AgentScope) -> Passages[str]:
    card = scope.data.card
    assert card
    state = tr(
        "The emotion state was the model's inner activity (its residual stream after block "
        "{layer}) at the last token before each step. It was measured along {emotions} emotion "
        "directions ('{name}'), and standardised on the agent's own steps. The model read at most "
        "{piece} tokens of an observation, and {window:,} tokens at a time. A step counted as a "
        "sharp shift if it moved the state by more than the episode's mean move plus one standard "
        "deviation.",
        layer=card.layer,
        emotions=len(scope.data.emotions),
        name=card.name,
        piece=fixed.MOST_TOKENS_A_PIECE,
        window=fixed.MOST_TOKENS_AT_ONCE,
    )
    own = _of_log(scope.data.log) if scope.data.log else _of_games(scope)
    return Passages([state, *own])


def _of_log(log: Log) -> Iterator[str]:
    if log.markers:
        texts = alternatives(f"“{marker}”" for marker in log.markers)
        yield tr("A step failed if the log flags it or its observation holds {texts}.", texts=texts)
    else:
        yield tr("A step failed if the log flags it.")
    if any(episode.task_id for episode in log.episodes):
        yield tr(
            "Episodes with the same task id were kept in the same cross-validation fold, even if "
            "there were few tasks."
        )
    yield tr(
        "Logistic regression predicted failure from the emotion state, with {folds}-fold "
        "cross-validation grouped by task. The same was done with three controls: each of {sets} "
        "sets of random directions, shuffled states, and the latest step's words and word pairs. "
        "Intervals come from {draws} bootstrap resamples of tasks, or of episodes where there are "
        "few tasks. Emotion beats a control if the whole interval of their difference lies above "
        "0. To beat random directions, emotion must beat the best set.",
        folds=fixed.FOLDS,
        sets=fixed.RANDOM_SETS,
        draws=fixed.DRAWS,
    )


def _of_games(scope: AgentScope) -> Iterator[str]:
    agent = agent_of(scope.plan)
    assert agent
    yield tr(
        "At each turn a router chose a skill. The skill took one of the allowed actions, or had "
        "nothing to do. A game was lost after {turns} turns, or after {stuck} failed turns in a "
        "row.",
        turns=agent.most_turns,
        stuck=fixed.MOST_FAILED_IN_A_ROW,
    )
    if _was_advised(scope):
        yield tr(
            "In {games:,} warm-up games, the skill was chosen at random on {share} of turns, and "
            "by the environment's advice on the other turns. The router learnt to choose the "
            "advised skill.",
            games=agent.warm_up,
            share=terms.percent_extent(
                [fixed.EXPLORATION, agent.most_exploration or fixed.EXPLORATION]
            ),
        )
    else:
        yield tr(
            "In {games:,} warm-up games, skills were chosen at random. The router learnt from the "
            "choices that worked in games that were won.",
            games=agent.warm_up,
        )
    yield tr(
        "The router is Emotion2Skill's encoder, with {prototypes} prototypes (typical states) and "
        "a confidence score. An added output layer gives each skill a probability, and the skill "
        "is drawn by those probabilities. Routers of the same design were trained on words, and on "
        "up to {sets} sets of random directions, which took turns from game to game. Proportions "
        "have Wilson intervals, and differences have Agresti and Min's intervals for paired data.",
        prototypes=fixed.PROTOTYPES,
        sets=fixed.RANDOM_SETS,
    )
    yield tr(
        "To count as better, emotion had to win a larger share of its games than every set of "
        "random directions did. A tie counted against emotion."
    )
    if scope.data.standings.keys() & set(BY_PROMPT):
        yield (
            tr("Routing by prompt drew each skill by the probability that the model gave its name.")
            if agent.draws_by_prompt
            else tr("Routing by prompt took the skill whose name had the highest log-probability.")
        )
    if agent.evolution:
        yield tr(
            "Each round of evolution played {games:,} training games. Where under {weak} of a text "
            "skill's games were won, {writer} rewrote the skill, using the steps around sharp "
            "shifts in lost games. The old and the new text then played that same number of new "
            "validation games. A rewrite was kept if it scored higher (one-sided sign test, alpha "
            "{alpha}) and won at least as many games.",
            writer=agent.evolution.writer,
            weak=terms.percent(fixed.WEAK_SUCCESS),
            games=agent.evolution.games,
            alpha=fixed.REWRITE_ALPHA,
        )


def _was_advised(scope: AgentScope) -> bool:
    games = scope.data.records.games_of(WARM_UP)
    return not games or any(turn.advised for game in games for turn in game.turns)


def cautions(scope: AgentScope) -> Passages[str]:
    if not scope.data.log:
        return Passages(list(_about_idle_skills(scope)))
    whose = tr(
        "The emotion states were measured in {model} as it read the log. They are the agent's own "
        "states only if the agent is that same model.",
        model=scope.reader,
    )
    return Passages([whose])


def _about_idle_skills(scope: AgentScope) -> Iterator[str]:
    games, skills = scope.data.records.games_of(WARM_UP), scope.data.skills
    worked = {step.skill for game in games for step in game.episode.steps if not step.failed}
    agent = agent_of(scope.plan)
    if agent and (size := COOKING_GAMES.get(agent.environment)) and size.rooms == 1 and skills:
        worked |= {name for name, skill in skills.skills.items() if skill.routine == "move"}
    if games and skills and (idle := [name for name in skills.skills if name not in worked]):
        yield tr(
            "Caution: these skills never worked in the warm-up, so check their actions: {skills}.",
            skills=listed(idle),
        )


def limits(scope: AgentScope) -> Iterator[str]:
    card = scope.data.card
    assert card
    if scope.data.log:
        yield tr(
            "The result holds for this log and for the model that read it. An emotion state may "
            "predict a failure without causing it, and acting on the state may not help."
        )
    else:
        yield tr("The result holds for this model, these skills and this environment.")
        yield tr(
            "Each router was trained only once. The intervals cover chance variation between "
            "games, but not between one training and another."
        )
        yield tr(
            "The sets of random directions took turns, so each set played few games. A set can "
            "then equal emotion by luck, which hides a small lead. More games make that less "
            "likely."
        )
    yield tr(
        "The directions were built from texts about emotions ({source}), not from an agent's "
        "steps. In an agent's steps, a direction may not measure the emotion that it is named for.",
        source=restated_if_proposed(card.source),
    )
    if scope.data.log:
        yield one_language(card)


def references(scope: AgentScope) -> Passages[str]:
    cited = [
        tr("Emotion2Skill. arXiv:2608.09248. On routing an agent's skills by its emotion state"),
        tr("Sofroniew et al. (2026). arXiv:2604.07729. On emotion concepts as directions"),
    ]
    if log := scope.data.log:
        cited.append(
            tr("The log '{name}': {source}", name=log.name, source=restated_if_proposed(log.source))
        )
    return Passages(cited)


def quoted(scope: AgentScope) -> Iterator[str]:
    data = scope.data
    for timeline in data.timelines.values():
        yield from (timeline.episode.id, timeline.episode.task)
    yield from (kind.name for kind in data.action_kinds)
    yield from (rewrite.after or "" for rewrite in data.rewrites)
    yield from (each.model_dump_json() for each in (data.skills,) if each)
    yield from (data.log.source, *data.log.markers) if data.log else ()
