"""Whether the user's chat models foresee how people react."""

from collections.abc import Iterator

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Entry, Text, entries
from audit.report.scope import table
from audit.studies.dialogues.analysis.models import AS_STATED, HEADS, MODEL, ModelScores
from audit.studies.dialogues.limits import CANDIDATES_SHOWN
from audit.studies.dialogues.names import LOG_LOSS
from audit.studies.dialogues.pages import figures
from audit.studies.dialogues.records import BASE_RATES, NO_EMOTION, PREDICTED, SHUFFLED, TEXT, TRUE
from audit.studies.dialogues.scope import DialogueScope
from audit.words import sentences


def has_models(scope: DialogueScope) -> bool:
    return bool(scope.plan.models)


def headlines(scope: DialogueScope) -> Iterator[str]:
    for each in scope.data.models:
        if each.followed:
            yield sentences(_step_one(each), _step_two(each))


def unscored(scope: DialogueScope) -> Iterator[str]:
    for each in scope.data.models:
        if not each.followed:
            yield tr(
                "{model} is not scored, because in one of the two steps only {share} of its "
                "answers were usable.",
                model=each.model,
                share=terms.percent(each.answered),
            )


def _step_one(each: ModelScores) -> str:
    scores = each.emotion
    values = {
        "model": each.model,
        "turns": scores.turns,
        **figures.gain(scores.least_gain(MODEL)),
    }
    if scores.verdict(MODEL) == "helped":
        return tr(
            "On {turns:,} turns, {model} forecast the next emotion better than base rates did. The "
            "gain in log-loss is {gain} (95% interval {span}).",
            **values,
        )
    return tr(
        "On {turns:,} turns, {model} did not clearly forecast the next emotion better than base "
        "rates did (gain in log-loss: 95% interval {span}).",
        **values,
    )


def _step_two(each: ModelScores) -> str:
    scores = each.utterance
    values = {
        "two": figures.accuracy(scores, PREDICTED),
        "one": figures.accuracy(scores, NO_EMOTION),
        "count": CANDIDATES_SHOWN,
    }
    if scores.verdict(PREDICTED) == "helped":
        return tr(
            "Forecasting the emotion first helped the model to pick the next turn from {count} "
            "candidates. The model was right in {two} of cases with that step, and in {one} "
            "without it.",
            **values,
        )
    return tr(
        "Forecasting the emotion first did not measurably help the model to pick the next turn "
        "from {count} candidates. The model was right in {two} of cases with that step, and in "
        "{one} without it.",
        **values,
    )


def page(scope: DialogueScope) -> Iterator[Block]:
    if not (models := [each for each in scope.data.models if each.followed]):
        yield Text(tr("No model has answered enough to be scored, so far."), "note")
        return
    emotion, utterance = models[0].emotion, models[0].utterance
    rows = [
        entries(
            Entry(each.model, tr("{share} usable", share=terms.percent(each.answered))),
            figures.loss(each.emotion, MODEL),
            figures.entry(figures.gain(each.emotion.least_gain(MODEL))),
            figures.entry(figures.gain(each.emotion.gain(MODEL, TEXT))),
            figures.accuracy(each.emotion, AS_STATED),
        )
        for each in models
    ]
    columns = (
        tr("Model"),
        LOG_LOSS,
        tr("Gain over the best control"),
        tr("Over the forecaster"),
        tr("Correct"),
    )
    beside = tr(
        "On the same turns, base rates have a log-loss of {base} and are correct in {base_right} "
        "of cases. The trained forecaster, which reads the text, has a log-loss of {heads} and is "
        "correct in {heads_right}.",
        base=figures.loss(emotion, BASE_RATES),
        base_right=figures.accuracy(emotion, BASE_RATES),
        heads=figures.loss(emotion, TEXT),
        heads_right=figures.accuracy(emotion, TEXT),
    )
    how = tr(
        "The log-loss is measured after calibration. “Correct” counts the model's answers as "
        "given, before calibration."
    )
    caption = tr("The next emotion, on {turns:,} turns.", turns=emotion.turns)
    yield table(caption, columns, rows, beside, how)
    yield table(
        tr(
            "Picking the next turn from {count} candidates. A random pick is correct in {chance} "
            "of cases.",
            count=CANDIDATES_SHOWN,
            chance=terms.percent(1 / CANDIDATES_SHOWN),
        ),
        (tr("Model"), tr("In one step"), tr("In two steps"), tr("Shuffled"), tr("True emotion")),
        list(map(_picking, models)),
        tr(
            "“In one step” is the share of correct picks with no emotion given. The later columns "
            "show the percentage points gained over that share."
        ),
        tr(
            "Among the same candidates, the trained forecaster is correct in {share} of cases.",
            share=figures.accuracy(utterance, HEADS),
        ),
    )


def _picking(each: ModelScores) -> list[Entry]:
    gains = (each.utterance.gain(key) for key in (PREDICTED, SHUFFLED, TRUE))
    return entries(
        each.model,
        figures.accuracy(each.utterance, NO_EMOTION),
        *(figures.entry(figures.points(gain)) for gain in gains),
    )
