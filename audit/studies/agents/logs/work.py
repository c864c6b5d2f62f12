"""What a plan's [traces] asks for that the readings lack."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.collect.collecting import Computation, Product
from audit.collect.timing import CHARACTERS_A_TOKEN, TOKENS_A_PASS, Timing, reading_time
from audit.design.plan import Plan
from audit.i18n import tr
from audit.providers.protocol import Notify
from audit.store.arrays import PackedArray
from audit.studies.agents.episodes import Episode
from audit.studies.agents.limits import MOST_TOKENS_A_PIECE
from audit.studies.agents.logs.library import Log
from audit.studies.agents.logs.records import FORECASTS, STATES, TARGETS, Readings
from audit.studies.agents.names import target_name
from audit.studies.probes import ProbeCard, model_of


def work_left(plan: Plan, card: ProbeCard, log: Log, known: Readings) -> Iterator[Computation]:
    if unread := [place for place in range(len(log.episodes)) if str(place) not in known.states]:
        work = partial(_read, plan, card, log, known, unread)
        takes = _timing(plan, card, [log.episodes[place] for place in unread])
        yield Computation(tr("Reading the episodes"), work, len(unread), timing=takes)
    if targets := [target for target in TARGETS if target not in known.forecasts]:
        work = partial(_forecast, plan, log, known, targets)
        yield Computation(tr("Scoring the states"), work, len(targets), follows=True)


def _timing(plan: Plan, card: ProbeCard, episodes: Sequence[Episode]) -> Timing:
    pieces = (
        text
        for episode in episodes
        for step in episode.steps
        for text in (step.thought or "", step.action, step.observation)
    )
    tokens = sum(min(len(text) / CHARACTERS_A_TOKEN, MOST_TOKENS_A_PIECE) for text in pieces)
    tokens += len(episodes) * TOKENS_A_PASS
    return Timing(reading_time(model_of(card, plan), tokens * card.share_of_layers))


def _read(
    plan: Plan, card: ProbeCard, log: Log, known: Readings, unread: list[int], notify: Notify
) -> Iterator[Product]:
    from audit.studies.agents.reader import Reader

    reader, total = Reader(card, plan, notify), len(log.episodes)
    for place in unread:
        notify(tr("Read {done:,} of {total:,} episodes", done=len(known.states), total=total))
        states = known.states[str(place)] = PackedArray.of(
            reader.states(log.episodes[place]), "<f2"
        )
        yield Product(STATES, str(place), states)


def _forecast(
    plan: Plan, log: Log, known: Readings, targets: list[str], notify: Notify
) -> Iterator[Product]:
    from audit.studies.agents.logs.forecasting import cases_of, forecast

    states = [known.states[str(place)].array() for place in range(len(log.episodes))]
    for target in targets:
        notify(target_name(target))
        yield Product(
            FORECASTS, target, forecast(cases_of(target, log.episodes, states), plan.seed)
        )
