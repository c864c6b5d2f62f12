"""Step one: how well the next emotion is forecast."""

from collections.abc import Iterator
from functools import partial

from audit.i18n import marked, numeral, tr
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Table, Text, entries
from audit.report.scope import interval_entry, table
from audit.studies.dialogues.analysis.scores import Scores, Target
from audit.studies.dialogues.names import AUROC, LOG_LOSS, predictor_name
from audit.studies.dialogues.pages import figures
from audit.studies.dialogues.pages.charts import (
    LEAST_IN_A_BIN,
    draw_gains,
    draw_reliability,
    draw_transitions,
)
from audit.studies.dialogues.records import (
    BASE_RATES,
    OWN_TRANSITIONS,
    PRIOR,
    SPEAKER,
    TEXT,
    TRANSITIONS,
    WITH_LABELS,
)
from audit.studies.dialogues.scope import DialogueScope
from audit.words import alternatives, listed, sentences

_AFTER = {
    "another": marked("After another speaker's turn"),
    "own": marked("After the speaker's own last turn"),
}


def lead(scope: DialogueScope) -> Iterator[str]:
    if not (scores := scope.data.scores.get("emotion")):
        return
    if scores.verdict(TEXT) == "helped":
        yield tr(
            "In these dialogues, reading the text gives better probabilities for the next emotion "
            "than a guess from who is speaking, and when."
        )
    else:
        yield tr(
            "In these dialogues, reading the text did not clearly forecast the next emotion better "
            "than a guess from who is speaking, and when."
        )


def headlines(scope: DialogueScope) -> Iterator[str]:
    if not (scores := scope.data.scores.get("emotion")):
        return
    loss = partial(figures.loss, scores)
    by_text = tr(
        "The forecast from the text has an error (log-loss) of {loss}. The error is {prior} for "
        "the prior (each emotion's overall frequency), and {base} for base rates. Reading the text "
        "gains {gain} over the best control, which reads no text (95% interval {span}).",
        loss=loss(TEXT),
        prior=loss(PRIOR),
        base=loss(BASE_RATES),
        **figures.gain(scores.least_gain(TEXT)),
    )
    right = tr(
        "The forecast from the text picks the correct emotion in {text} of cases, and the prior "
        "does so in {prior}.",
        text=figures.accuracy(scores, TEXT),
        prior=figures.accuracy(scores, PRIOR),
    )
    yield sentences(by_text, right)
    yield tr(
        "With the text and the earlier turns' emotion labels, the log-loss is {loss}: a gain of "
        "{gain} over the best control (95% interval {span}). With no text, the log-loss is "
        "{last} from the last turn's label, and {own} from the speaker's own last label.",
        loss=loss(WITH_LABELS),
        last=loss(TRANSITIONS),
        own=loss(OWN_TRANSITIONS),
        **figures.gain(scores.least_gain(WITH_LABELS)),
    )
    yield sentences(_about_the_reply(scores), *_exceptions(scope, scores))


def _about_the_reply(scores: Scores) -> str:
    gain = figures.gain(scores.reply_gain)
    if scores.reply_helped:
        return tr(
            "Reading the reply that the speaker is reacting to improves the forecast: the gain in "
            "log-loss is {gain} (95% interval {span}).",
            **gain,
        )
    return tr(
        "Reading the reply that the speaker is reacting to does not measurably improve the "
        "forecast (gain in log-loss: 95% interval {span}).",
        **gain,
    )


def _exceptions(scope: DialogueScope, overall: Scores) -> Iterator[str]:
    """Name the roles for which a gain that was found over all turns does not hold."""
    own = {role: each["emotion"] for role, each in scope.data.by_role.items()}
    unforeseen = [role for role, scores in own.items() if scores.verdict(TEXT) != "helped"]
    unmoved = [role for role, each in own.items() if not each.reply_helped]
    if unmoved and overall.reply_helped:
        yield tr(
            "For the turns of {speakers}, reading the reply gives no clear gain.",
            speakers=alternatives(unmoved),
        )
    if unforeseen and overall.verdict(TEXT) == "helped":
        yield tr(
            "For the turns of {speakers}, the text does not clearly beat base rates.",
            speakers=listed(unforeseen),
        )


def picture(scope: DialogueScope) -> Iterator[Chart]:
    if scores := scope.data.scores.get("emotion"):
        gains = {predictor_name(key): scores.gain(key) for key in _shown(scope, scores)[1:]}
        caption = tr(
            "Forecasts of the next emotion, with 95% intervals. The further to the right, the more "
            "a forecast improves on the prior (each emotion's overall frequency)."
        )
        known = {name: gain for name, gain in gains.items() if gain}
        yield Chart("next-emotion", caption, partial(draw_gains, known, tr("Gain in log-loss"), 1))


def page(scope: DialogueScope) -> Iterator[Block]:
    if not (scores := scope.data.scores.get("emotion")):
        yield Text(
            tr(
                "The forecasts are scored once training has finished on every cross-validation "
                "fold."
            ),
            "note",
        )
        return
    yield _scores(scope, scores)
    caption = tr(
        "The probability forecast for an emotion, against how often that emotion really came next. "
        "Each point groups {least} forecasts or more. A well-calibrated forecast lies on the "
        "diagonal.",
        least=LEAST_IN_A_BIN,
    )
    bins = {predictor_name(key): scores.reliability[key] for key in (TEXT, WITH_LABELS)}
    yield Chart("reliability", caption, partial(draw_reliability, bins))
    if scope.data.by_role:
        yield Heading(tr("By speaker"))
        yield _by_speaker(scope)


def transitions_page(scope: DialogueScope) -> Iterator[Block]:
    tables = {tr(_AFTER[after]): counts for after, counts in scope.data.transitions.items()}
    caption = tr(
        "Each row is an earlier emotion, with its number of turns, and shows which emotions came "
        "next. A dark diagonal means that an emotion lasts, or spreads to the other speaker."
    )
    yield Chart("transitions", caption, partial(draw_transitions, tables, scope.held.emotions))


def _shown(scope: DialogueScope, scores: Scores) -> list[str]:
    return [key for key in scores.predictors if key != SPEAKER or scope.data.by_role]


def _auroc(own: dict[Target, Scores], predictor: str) -> Entry:
    return interval_entry(own["negative"].of(predictor, "auroc") if "negative" in own else None)


def _about_negative(scope: DialogueScope) -> str:
    if not scope.held.negative:
        return tr("No emotion counts as negative, so there is no AUROC.")
    return tr(
        "The AUROC is for forecasting a negative turn, which means a turn of {emotions}.",
        emotions=alternatives(scope.held.negative),
    )


def _scores(scope: DialogueScope, scores: Scores) -> Table:
    rows = [
        entries(
            predictor_name(key),
            figures.loss(scores, key),
            terms.UNKNOWN if key == PRIOR else figures.entry(figures.gain(scores.gain(key))),
            figures.accuracy(scores, key),
            _auroc(scope.data.scores, key),
            terms.percent(scores.calibration_error(key)),
        )
        for key in _shown(scope, scores)
    ]
    columns = (
        tr("Forecast from"),
        LOG_LOSS,
        tr("Gain"),
        tr("Correct"),
        AUROC,
        tr("Calibration error"),
    )
    caption = tr(
        "{turns:,} turns of {dialogues:,} dialogues. Each turn was forecast by a forecaster that "
        "was not trained on that turn's dialogue.",
        turns=scores.turns,
        dialogues=scores.dialogues,
    )
    misplaced = tr(
        "Calibration error is how far the forecast probabilities are from how often the emotions "
        "really came next. 0% is perfect."
    )
    return table(caption, columns, rows, _about_negative(scope), misplaced)


def _by_speaker(scope: DialogueScope) -> Table:
    rows = []
    for role, own in scope.data.by_role.items():
        scores = own["emotion"]
        gains = (scores.least_gain(TEXT), scores.least_gain(WITH_LABELS))
        rows.append(
            entries(
                role,
                numeral(scores.turns),
                figures.loss(scores, BASE_RATES),
                *(figures.entry(figures.gain(each)) for each in gains),
                figures.entry(figures.gain(scores.reply_gain)),
                _auroc(own, TEXT),
            )
        )
    columns = (
        *(tr("Speaker"), tr("Turns"), tr("Base rates")),
        *(tr("The text"), tr("With past labels"), tr("The reply"), AUROC),
    )
    caption = tr(
        "For each speaker: the log-loss of the base rates, then the gains over those base rates. "
        "“The reply” is the part of the text's gain that comes from reading the reply. The AUROC "
        "is for the forecast from the text."
    )
    return table(caption, columns, rows)
