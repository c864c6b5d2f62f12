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
        else:
            yield tr(
                "In one of the steps, {model} answered only {share}, so nothing is said of it.",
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
            "On {turns:,} turns, {model} foresaw the next emotion better than base rates, by "
            "{gain} in log-loss ({span}).",
            **values,
        )
    return tr(
        "On {turns:,} turns, {model} did not clearly foresee the next emotion better than base "
        "rates ({span} in log-loss).",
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
            "Two steps helped it to pick the next turn from among {count}: {two}, against {one} in "
            "one.",
            **values,
        )
    return tr(
        "Two steps did not measurably help it to pick the next turn from among {count}: {two}, "
        "against {one} in one.",
        **values,
    )


def page(scope: DialogueScope) -> Iterator[Block]:
    if not (models := [each for each in scope.data.models if each.followed]):
        yield Text(tr("No model has answered enough to be scored, so far."), "note")
        return
    emotion, utterance = models[0].emotion, models[0].utterance
    rows = [
        entries(
            Entry(each.model, tr("answered {share}", share=terms.percent(each.answered))),
            figures.loss(each.emotion, MODEL),
            figures.entry(figures.gain(each.emotion.least_gain(MODEL))),
            figures.entry(figures.gain(each.emotion.gain(MODEL, TEXT))),
            figures.accuracy(each.emotion, AS_STATED),
        )
        for each in models
    ]
    columns = (tr("Model"), LOG_LOSS, tr("Gain over base rates"), tr("Over the heads"), tr("Right"))
    beside = tr(
        "On the same turns, base rates give {base} and are right in {base_right} of cases; the "
        "trained heads, from the text, give {heads} and {heads_right}.",
        base=figures.loss(emotion, BASE_RATES),
        base_right=figures.accuracy(emotion, BASE_RATES),
        heads=figures.loss(emotion, TEXT),
        heads_right=figures.accuracy(emotion, TEXT),
    )
    how = tr("The log-loss is after calibration, and “right” is the model's answer as it gave it.")
    caption = tr("The next emotion, on {turns:,} turns.", turns=emotion.turns)
    yield table(caption, columns, rows, beside, how)
    yield table(
        tr(
            "Picking the next turn from among {count}, where chance is {chance}.",
            count=CANDIDATES_SHOWN,
            chance=terms.percent(1 / CANDIDATES_SHOWN),
        ),
        (tr("Model"), tr("In one step"), tr("In two steps"), tr("Shuffled"), tr("True emotion")),
        list(map(_picking, models)),
        tr("The steps and the controls are in points gained over one step."),
        tr(
            "Among the same candidates, the trained heads are right in {share} of cases.",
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
