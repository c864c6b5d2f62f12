"""Whether to route by emotion: the held-out games, and what the router has learnt."""

from collections.abc import Iterator
from functools import partial

from audit.i18n import marked, numeral, tr, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Table, Text, entries
from audit.report.scope import table, with_interval
from audit.stats.formulas import MARGIN_SHARE, Interval
from audit.studies.agents.analysis.routing import (
    BLIND,
    INFORMED,
    RouterResult,
    any_won,
    gain_of,
    rank_of_emotion,
    verdict_on,
)
from audit.studies.agents.games.records import WARM_UP
from audit.studies.agents.limits import GAMES_TO_RANK, LEAST_CONFIDENCE
from audit.studies.agents.names import router_name
from audit.studies.agents.pages.charts import draw_routing
from audit.studies.agents.routing.trained import Prototype
from audit.studies.agents.scope import AgentScope
from audit.studies.agents.sections import BY_PROMPT
from audit.words import sentences

_LEADS = {
    "helps": marked("In these games, choosing skills by emotion state beat every control."),
    "no-better": marked(
        "These games give no reason to choose skills by emotion state. Emotion beat chance, but "
        "did not clearly beat both the words and every set of random directions."
    ),
    "no-signal": marked(
        "These games give no reason to choose skills by emotion state: emotion did not clearly "
        "beat chance."
    ),
    "too-few": marked(
        "It is too early to tell whether choosing skills by emotion state helps. That usually "
        "takes {least} held-out games with emotion, and as many with each control: a random skill, "
        "shuffled states, words and random directions."
    ),
}
_STILL_OPEN = {
    "no-better": marked(
        "These games are too few to tell whether choosing skills by emotion state helps. Emotion "
        "beat chance, but did not clearly beat both the words and every set of random directions."
    ),
    "no-signal": marked(
        "These games are too few to tell whether choosing skills by emotion state helps. Emotion "
        "did not clearly beat chance."
    ),
}
_AGAINST = {
    "uniform": marked("Choosing a skill at random won {won:,} of {games:,}."),
    "shuffled": marked("The same router, given shuffled states, won {won:,} of {games:,}."),
    "words": marked("Routing by words won {won:,} of {games:,}."),
    "random": marked("Routing by random directions won {won:,} of {games:,}."),
}


def lead(scope: AgentScope) -> Iterator[str]:
    if scope.data.standings and not any_won(scope.data.standings):
        yield tr("No router won any held-out game, so these games tell nothing of emotion.")
    elif _is_still_open(scope):
        yield tr(_STILL_OPEN[verdict_on(scope.data.standings)])
    elif scope.plan.agent:
        yield tr(_LEADS[verdict_on(scope.data.standings)], least=GAMES_TO_RANK)


def _is_still_open(scope: AgentScope) -> bool:
    """Whether a few games showed no lead, and yet allow one over every control."""
    standings = scope.data.standings
    if verdict_on(standings) not in _STILL_OPEN or standings["emotion"].games >= GAMES_TO_RANK:
        return False
    gains = (standings[router].gain for router in (*BLIND, *INFORMED))
    return all(gain and gain.high >= MARGIN_SHARE for gain in gains)


def next_steps(scope: AgentScope) -> Iterator[str]:
    standings = scope.data.standings
    is_hopeless = standings and not any_won(standings)
    is_open = verdict_on(standings) == "too-few" or _is_still_open(scope)
    if "emotion" in scope.data.records.routers and is_open and not is_hopeless:
        yield tr(
            "To find out, choose Test this audit's router, and play {least} games with each "
            "router.",
            least=GAMES_TO_RANK,
        )


def headlines(scope: AgentScope) -> Iterator[str]:
    standings = scope.data.standings
    if ours := standings.get("emotion"):
        yield tr(
            "The emotion router won {won:,} of {games:,} held-out games ({share}, 95% interval "
            "{span}).",
            won=ours.won,
            games=ours.games,
            share=terms.percent(ours.share.estimate),
            span=terms.percent_extent(ours.share[1:]),
        )
    elif "emotion" in scope.data.records.routers:
        games = scope.data.records.games_of(WARM_UP)
        yield tr(
            "A router was trained on {games:,} warm-up games, of which {won:,} were won. It has "
            "played no held-out game.",
            games=len(games),
            won=sum(bool(game.episode.success) for game in games),
        )
    if ours and any_won(standings) and (random := standings.get("random")):
        rank = tr(
            "By share of games won, emotion ranks {place} of {places}, among the sets of random "
            "directions. Emotion must rank first to count as better.",
            places=len(random.sets) + 1,
            place=rank_of_emotion(standings),
        )
        rough = tr("Each set played so few games that this rank is largely luck.")
        yield sentences(rank, rough if random.games < GAMES_TO_RANK else None)
    yield from _by_prompt(scope)


def controls(scope: AgentScope) -> Iterator[str]:
    standings = scope.data.standings
    for each in (standings[router] for router in (*BLIND, *INFORMED) if router in standings):
        yield sentences(tr(_AGAINST[each.router], **each._asdict()), _against(each.gain))


def doubts(scope: AgentScope) -> Iterator[str]:
    standings = scope.data.standings
    if verdict_on(standings) in ("no-better", "no-signal"):
        games = standings["emotion"].games
        if games < GAMES_TO_RANK:
            yield tr(
                "Each router played only {games:,} games, so only a large lead could show.",
                games=games,
            )


def _against(gain: Interval | None) -> str:
    if gain is None:
        return ""
    if gain.low > 0:
        return tr(
            "Emotion is ahead by {points} percentage points (95% interval {span}).",
            **_in_points(gain),
        )
    if gain.high < 0:
        behind = Interval(-gain.estimate, -gain.high, -gain.low)
        return tr(
            "Emotion is behind by {points} percentage points (95% interval {span}).",
            **_in_points(behind),
        )
    return tr(
        "Emotion is not clearly ahead or behind (95% interval {span} percentage points).",
        **_in_points(gain),
    )


def _in_points(gain: Interval) -> dict[str, str]:
    points = terms.number(100 * gain.estimate, 0)
    return {"points": points, "span": terms.span(100 * gain.low, 100 * gain.high, 0)}


def _by_prompt(scope: AgentScope) -> Iterator[str]:
    told, plain = (scope.data.records.games_of(key) for key in BY_PROMPT)
    if not (told and plain):
        return
    if not (described := scope.data.standings["prompt-emotion"].with_sentence):
        yield tr(
            "The model was also asked to choose the skill itself. The router was never confident "
            "enough to describe the model's emotion state in the prompt, so these games cannot "
            "show whether a description helps."
        )
        return
    won = tr(
        "The model was also asked to choose the skill itself. It won {told:,} of {told_games:,} "
        "games with a description of its emotion state, and {plain:,} of {plain_games:,} without. "
        "The router gave that description only when it was confident, on {described} of turns.",
        described=terms.percent(described),
        told=scope.data.standings["prompt-emotion"].won,
        told_games=len(told),
        plain=scope.data.standings["prompt"].won,
        plain_games=len(plain),
    )
    if not any(game.episode.success for game in (*told, *plain)):
        yield tr(
            "The model was also asked to choose the skill itself, with and without a description "
            "of its emotion state. It won no game either way, so these games cannot show whether "
            "the description helps."
        )
        return
    gain = gain_of(told, plain)
    advice = tr(
        "The description also says whether the last step worked, so the gain need not come from "
        "the emotions that it names."
    )
    yield sentences(won, _against(gain), advice if gain and gain.low > 0 else None)


def picture(scope: AgentScope) -> Iterator[Chart]:
    if standings := list(scope.data.standings.values()):
        caption = tr(
            "Share of held-out games won, with 95% intervals. The dot for random directions is the "
            "mean of their sets, and emotion must beat every one of those sets."
        )
        caption = sentences(caption, *_about_the_teacher(standings))
        yield Chart("routing", caption, partial(draw_routing, standings))


def routing_page(scope: AgentScope) -> Iterator[Block]:
    if scope.data.standings:
        yield _standings(list(scope.data.standings.values()))
    else:
        yield Text(tr("No held-out game has been played."), "note")
    if trained := scope.data.records.routers.get("emotion"):
        yield Heading(tr("How the router describes emotion states"))
        yield _prototypes(trained.prototypes)
    if skills := scope.data.skills:
        yield Heading(tr("The skills"))
        rows = [
            entries(
                name, skill.description, ", ".join(skill.actions), _way(skill.routine, skill.text)
            )
            for name, skill in skills.skills.items()
        ]
        columns = (tr("Skill"), tr("Description"), tr("Its actions"), tr("How it picks an action"))
        yield table(skills.local_name, columns, rows, stretch=(1, 3))


def _way(routine: str | None, text: str | None) -> str:
    if routine:
        return tr("By rule")
    return tr("The model follows: “{text}”", text=text) if text else tr("Least-used action")


def _standings(standings: list[RouterResult]) -> Table:
    rows = [
        entries(
            router_name(each.router),
            numeral(each.games),
            with_interval(terms.percent(each.share.estimate), terms.percent_extent(each.share[1:])),
            _gain_entry(each.gain),
            terms.number(each.turns, 1),
            terms.percent(each.failed_turns),
            terms.percent(each.with_sentence),
        )
        for each in standings
    ]
    columns = (
        *(tr("Router"), tr("Games"), tr("Games won"), tr("Emotion's lead, in points")),
        *(tr("Turns per game"), tr("Failed turns"), tr("Turns with a sentence")),
    )
    notes = _about_the_teacher(standings)
    return table(tr("Every router plays the same games."), columns, rows, *notes)


def _about_the_teacher(standings: list[RouterResult]) -> Iterator[str]:
    if any(each.router == "teacher" for each in standings):
        yield tr(
            "The teacher is a router that follows the environment's advice. It shows how many "
            "games these skills can win."
        )


def _gain_entry(gain: Interval | None) -> Entry:
    if gain is None:
        return Entry(terms.UNKNOWN)
    return with_interval(terms.signed(100 * gain.estimate, 0), _in_points(gain)["span"])


def _prototypes(prototypes: list[Prototype]) -> Table:
    used = sorted((each for each in prototypes if each.states), key=lambda each: -each.states)
    rows = [
        entries(
            each.sentence,
            numeral(each.states),
            terms.percent(each.failed_before),
            terms.percent(each.success),
        )
        for each in used
    ]
    caption = trn(
        "The emotion states in the warm-up games fall into {count} group, which a sentence "
        "describes. The sentence is added to the model's prompts when the router's confidence of "
        "winning is {least} or more.",
        "The emotion states in the warm-up games fall into {count} groups, and a sentence "
        "describes each group. The sentence is added to the model's prompts when the router's "
        "confidence of winning is {least} or more.",
        len(used),
        least=terms.number(LEAST_CONFIDENCE, 1),
    )
    columns = (tr("Sentence"), tr("States"), tr("After a failed turn"), tr("In games won"))
    return table(caption, columns, rows)
