"""What the emotion state says about a log, beside its controls."""

from collections.abc import Iterator
from functools import partial

from audit.i18n import marked, numeral, tr
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Table, Text, entries
from audit.report.scope import interval_entry, table, with_interval
from audit.stats.formulas import Interval
from audit.studies.agents.analysis.signals import FEATURES, Signal
from audit.studies.agents.limits import EARLY_STATES, LEAST_EPISODES, RANDOM_SETS
from audit.studies.agents.names import router_name, target_name
from audit.studies.agents.pages.charts import draw_signals
from audit.studies.agents.scope import AgentScope
from audit.words import sentences

_VERDICTS = {
    "helps": marked("Beats every control"),
    "no-better": marked("A signal, but no better than a control"),
    "no-signal": marked("No clear signal"),
    "too-few": marked("Too few cases"),
}
_SAYS = {
    ("failure", "helps"): marked(
        "The emotion state detects a step that has just failed, and beats every control."
    ),
    ("failure", "no-better"): marked(
        "The emotion state detects a step that has just failed, but does not beat every control."
    ),
    ("failure", "no-signal"): marked(
        "The emotion state did not clearly detect a step that has just failed."
    ),
    ("next-failure", "helps"): marked(
        "The emotion state predicts whether the next step fails, and beats every control."
    ),
    ("next-failure", "no-better"): marked(
        "The emotion state predicts whether the next step fails, but does not beat every control."
    ),
    ("next-failure", "no-signal"): marked(
        "The emotion state did not clearly predict whether the next step fails."
    ),
    ("episode", "helps"): marked(
        "The emotion state in the first steps predicts how an episode ends, and beats every "
        "control."
    ),
    ("episode", "no-better"): marked(
        "The emotion state in the first steps predicts how an episode ends, but does not beat "
        "every control."
    ),
    ("episode", "no-signal"): marked(
        "The emotion state in the first steps did not clearly predict how an episode ends."
    ),
    ("failure", "too-few"): marked(
        "There are too few cases to tell whether the emotion state detects a failed step. That "
        "takes {least} episodes with a failed step, and {least} with a step that worked."
    ),
    ("next-failure", "too-few"): marked(
        "There are too few cases to tell whether the emotion state predicts a failed step. That "
        "takes {least} episodes with a failed step, and {least} with a step that worked."
    ),
    ("episode", "too-few"): marked(
        "There are too few cases to tell whether the emotion state predicts how an episode ends. "
        "That takes {least} episodes known to have failed and {least} known to have succeeded, "
        "each with {steps} steps or more."
    ),
}


def lead(scope: AgentScope) -> Iterator[str]:
    verdicts = {signal.verdict for signal in scope.data.signals.values()}
    if not (scope.data.log and scope.results.complete):
        return
    if "helps" in verdicts:
        yield tr(
            "In this log, the emotion state tells more about the agent's failures than words and "
            "random directions do."
        )
    elif any(each.is_clear and each.verdict == "no-better" for each in scope.data.signals.values()):
        yield tr(
            "In this log, the emotion state carries a signal of failure, but does not clearly beat "
            "both words and random directions."
        )
    elif "no-better" in verdicts:
        yield tr(
            "In this log, the emotion state gave at most a faint signal of failure, which may be "
            "due to chance."
        )
    elif {"no-signal", "too-few"} <= verdicts:
        yield tr(
            "This log has too few cases for some of the tests. In the rest, the emotion state gave "
            "no clear signal of failure."
        )
    elif "no-signal" in verdicts:
        yield tr("In this log, the emotion state gave no clear signal of failure.")
    else:
        yield tr("This log has too few failures to tell what emotion says about the agent.")


def headlines(scope: AgentScope) -> Iterator[str]:
    for signal in scope.data.signals.values():
        says = tr(_SAYS[signal.target, signal.verdict], least=LEAST_EPISODES, steps=EARLY_STATES)
        yield sentences(says, _figures(signal)) if signal.aurocs else says


def _figures(signal: Signal) -> str:
    aurocs = {key: terms.number(each.estimate) for key, each in signal.aurocs.items()}
    return tr(
        "The emotion state's AUROC is {emotion} (95% interval {span}). Words score {words}, {sets} "
        "sets of random directions score {extent}, and shuffled states score {shuffled}.",
        span=terms.span(*signal.aurocs["emotion"][1:]),
        sets=len(signal.random_sets),
        extent=terms.extent(signal.random_sets),
        **aurocs,
    )


def picture(scope: AgentScope) -> Iterator[Chart]:
    if scored := [signal for signal in scope.data.signals.values() if signal.aurocs]:
        caption = tr(
            "Emotion beside its controls, with 95% intervals; each tick is one set of random "
            "directions. Emotion adds something only if its dot lies clearly to the right of all "
            "the controls."
        )
        yield Chart("signals", caption, partial(draw_signals, scored))


def signals_page(scope: AgentScope) -> Iterator[Block]:
    signals = list(scope.data.signals.values())
    if not signals:
        yield Text(tr("The states are scored once every episode has been read."), "note")
        return
    yield _aurocs(signals)
    if rows := [_gains_row(signal) for signal in signals if signal.gains]:
        columns = (tr("The state"), tr("Words"), tr("The best random set"), tr("Shuffled states"))
        caption = tr("The emotion state's AUROC minus each control's AUROC, on the same episodes.")
        note = tr("Emotion beats a control where the whole interval lies above 0.")
        yield table(caption, columns, rows, note)


def _aurocs(signals: list[Signal]) -> Table:
    rows = [
        entries(
            target_name(signal.target),
            numeral(signal.cases),
            numeral(signal.failed),
            *(interval_entry(signal.aurocs.get(features)) for features in FEATURES),
            tr(_VERDICTS[signal.verdict]),
        )
        for signal in signals
    ]
    notes = (
        tr("For random directions, the AUROC is the mean of {sets} sets.", sets=RANDOM_SETS),
        tr(
            "If failed steps are marked by a text, such as an error message, the words control can "
            "detect them from that text alone."
        ),
        tr(
            "An episode's outcome is predicted from its first {states} emotion states. Shorter "
            "episodes are left out.",
            states=EARLY_STATES,
        ),
    )
    columns = (
        tr("The state"),
        tr("Cases"),
        tr("Failed"),
        *map(router_name, FEATURES),
        tr("Result"),
    )
    caption = tr("AUROC on episodes that were not used to fit the prediction, with 95% intervals.")
    return table(caption, columns, rows, *notes, stretch=(0, 7))


def _gains_row(signal: Signal) -> list[Entry]:
    return entries(target_name(signal.target), *(_gain(signal.gains[k]) for k in FEATURES[1:]))


def _gain(gain: Interval) -> Entry:
    return with_interval(terms.signed(gain.estimate, 3), terms.span(gain.low, gain.high, 3))
