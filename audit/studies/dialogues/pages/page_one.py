"""The dialogues' share of page one: whether to forecast the emotion before the next turn."""

from collections.abc import Iterator

from audit.i18n import numeral, tr
from audit.report.blocks import Entry, Table, entries
from audit.report.published import NO_EVIDENCE_AGAINST, outcome_entry
from audit.report.reporting import PageOne
from audit.report.scope import FEW_MODELS, table
from audit.studies.dialogues.analysis.models import MODEL, ModelScores
from audit.studies.dialogues.analysis.scores import Scores
from audit.studies.dialogues.limits import CANDIDATES, CANDIDATES_SHOWN, LEAST_GAIN
from audit.studies.dialogues.pages import figures, method, models, next_emotion, next_turn
from audit.studies.dialogues.records import BASE_RATES, NO_EMOTION, PREDICTED, TEXT, TRUE
from audit.studies.dialogues.scope import DialogueScope
from audit.words import sentences


def page_one(scope: DialogueScope) -> PageOne:
    question = [
        tr(
            "Can the emotion of a conversation's next turn be forecast? And does that forecast "
            "help to foresee what is said next?"
        ),
        tr(
            "The app trained a small forecaster on the dialogues of {name}, and tested it on "
            "dialogues that it had not seen.",
            name=scope.held.name,
        ),
    ]
    limits = list(method.limits(scope))
    if not scope.data.scores:
        return PageOne([sentences(question[0])], limits=limits)
    scored = [each for each in scope.data.models if each.followed][:FEW_MODELS]
    return PageOne(
        [sentences(*question)],
        answer=[
            sentences(*next_emotion.lead(scope), *next_turn.lead(scope)),
            *map(_about_model, scored),
        ],
        exhibits=[_beside_the_paper(scope, scored)],
        why=list(_reasons(scope)),
        next_steps=list(_advice(scope, scored)),
        doubts=list(models.unscored(scope)),
        limits=limits,
        details=[
            *next_emotion.headlines(scope),
            *next_turn.headlines(scope),
            *models.headlines(scope),
        ],
    )


def _about_model(each: ModelScores) -> str:
    if each.emotion.verdict(MODEL) == "helped":
        first = tr(
            "The chat model {model} forecasts the next emotion better than base rates do.",
            model=each.model,
        )
    else:
        first = tr(
            "The chat model {model} did not clearly forecast the next emotion better than base "
            "rates do.",
            model=each.model,
        )
    if each.utterance.verdict(PREDICTED) == "helped":
        return sentences(first, tr("That forecast helped the model to pick the next turn."))
    return sentences(
        first, tr("That forecast did not measurably help the model to pick the next turn.")
    )


def _beside_the_paper(scope: DialogueScope, scored: list[ModelScores]) -> Table:
    def row(name: str, scores: Scores, candidates: int) -> list[Entry]:
        return entries(
            Entry(name, tr("picks from {count} candidates", count=candidates)),
            numeral(scores.turns),
            figures.accuracy(scores, NO_EMOTION),
            figures.accuracy(scores, PREDICTED),
            figures.points(scores.gain(PREDICTED))["span"],
            outcome_entry(scores.outcome(PREDICTED)),
        )

    rows = [row(tr("The trained forecaster"), scope.data.scores["utterance"], CANDIDATES)]
    rows += (row(each.model, each.utterance, CANDIDATES_SHOWN) for each in scored)
    published = tr(
        "The paper on the Large Emotional World Model reports that forecasting the emotion first "
        "helps. Here that finding does not hold if the gain is clearly under {points:.0f} "
        "percentage points. That paper uses video, and this audit uses only text.",
        points=100 * LEAST_GAIN,
    )
    return table(
        tr("How often the real next turn was picked, without and with a forecast of its emotion."),
        [
            *(tr("Forecast by"), tr("Turns"), tr("Without"), tr("With")),
            *(tr("Gain, in points (95% interval)"), tr("The paper's finding")),
        ],
        rows,
        sentences(published, tr(NO_EVIDENCE_AGAINST)),
    )


def _reasons(scope: DialogueScope) -> Iterator[str]:
    emotion, utterance = scope.data.scores["emotion"], scope.data.scores["utterance"]
    yield tr(
        "The trained forecaster names the next emotion correctly in {text} of turns. Base rates "
        "alone are correct in {base}.",
        text=figures.accuracy(emotion, TEXT),
        base=figures.accuracy(emotion, BASE_RATES),
    )
    yield tr(
        "If the forecaster is told the true emotion, which nobody knows in advance, it picks the "
        "real next turn in {share} of cases.",
        share=figures.accuracy(utterance, TRUE),
    )


def _advice(scope: DialogueScope, scored: list[ModelScores]) -> Iterator[str]:
    if scope.data.scores["emotion"].reply_helped:
        yield tr(
            "To compare your draft replies, choose Try a reply. It says when the forecasts are too "
            "weak to choose by."
        )
    else:
        yield tr(
            "Do not choose between draft replies with this forecaster, because reading a reply did "
            "not measurably improve its forecast."
        )
    if any(each.utterance.outcome(PREDICTED) == "unclear" for each in scored):
        yield tr("To settle a chat model's unclear result, ask the model about more turns.")
