"""The dialogues' share of page one: whether to forecast the emotion before the next turn."""

from collections.abc import Iterator

from audit.i18n import numeral, tr
from audit.report import terms
from audit.report.blocks import Entry, Table, entries
from audit.report.published import NO_EVIDENCE_AGAINST, outcome_entry
from audit.report.reporting import PageOne
from audit.report.scope import FEW_MODELS, table
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.dialogues.analysis.models import AS_STATED, MODEL, ModelScores
from audit.studies.dialogues.analysis.scores import Scores
from audit.studies.dialogues.limits import CANDIDATES, CANDIDATES_SHOWN
from audit.studies.dialogues.pages import figures, method, models, next_emotion, next_turn
from audit.studies.dialogues.records import BASE_RATES, NO_EMOTION, PREDICTED, TEXT, TRUE
from audit.studies.dialogues.scope import DialogueScope
from audit.words import sentences


def page_one(scope: DialogueScope) -> PageOne:
    question = [
        tr(
            "Can the emotion of the next message (turn) in a conversation be forecast? And does "
            "that forecast help to pick out the real next turn from several candidates?"
        ),
        tr(
            "The app trained a small forecaster on the dialogues of {name}, and tested it on "
            "dialogues that it had not seen.",
            name=scope.held.name,
        ),
    ]
    limits = list(method.limits(scope))
    if not scope.data.scores:
        return PageOne(question[:1], limits=limits)
    scored = [each for each in scope.data.models if each.followed]
    return PageOne(
        [sentences(*question)],
        answer=[
            sentences(*next_emotion.lead(scope), *next_turn.lead(scope)),
            *(map(_about_model, scored) if len(scored) <= FEW_MODELS else ()),
        ],
        exhibits=[_beside_the_paper(scope, scored)],
        why=list(_reasons(scope, scored)),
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
    about = {"model": each.model, "turns": each.emotion.turns}
    if each.emotion.verdict(MODEL) == "helped":
        first = tr(
            "On {turns:,} turns, the chat model {model} forecast the next emotion better than that "
            "guess.",
            **about,
        )
    else:
        first = tr(
            "On {turns:,} turns, the chat model {model} did not clearly forecast the next emotion "
            "better than that guess.",
            **about,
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
            figures.entry(figures.points(scores.gain(PREDICTED))),
            outcome_entry(scores.outcome(PREDICTED, candidates)),
        )

    rows = [row(tr("The trained forecaster"), scope.data.scores["utterance"], CANDIDATES)]
    rows += (row(each.model, each.utterance, CANDIDATES_SHOWN) for each in scored)
    published = tr(
        "The intervals are at 95%. The paper on the Large Emotional World Model reports that "
        "forecasting the emotion first helps. We count that finding as not holding only if no gain "
        "is shown, and a gain of {points:.0f} percentage points is ruled out.",
        points=100 * MARGIN_SHARE,
    )
    ceiling = scope.data.scores["utterance"].gain(TRUE)
    if ceiling and ceiling.estimate < MARGIN_SHARE:
        hardly = tr(
            "Even the true emotion gains less than that for the trained forecaster, so these "
            "dialogues could hardly have shown such a gain."
        )
        published = sentences(published, hardly)
    return table(
        tr("How often the real next turn was picked, without and with a forecast of its emotion."),
        [
            *(tr("Forecast by"), tr("Turns"), tr("Without"), tr("With")),
            *(tr("Gain, in points"), tr("The paper's finding")),
        ],
        rows,
        sentences(
            published,
            tr("That paper uses video, and this audit uses only text."),
            tr(NO_EVIDENCE_AGAINST),
        ),
    )


def _reasons(scope: DialogueScope, scored: list[ModelScores]) -> Iterator[str]:
    emotion, utterance = scope.data.scores["emotion"], scope.data.scores["utterance"]
    named = tr(
        "The trained forecaster names the next emotion correctly in {text} of turns. A guess from "
        "who is speaking, and when, is correct in {base}.",
        text=figures.accuracy(emotion, TEXT),
        base=figures.accuracy(emotion, BASE_RATES),
    )
    yield sentences(_on_probabilities(emotion), named)
    for each in scored if len(scored) <= FEW_MODELS else ():
        yield tr(
            "{model} names the next emotion correctly in {share} of its turns, where that guess is "
            "correct in {base}.",
            model=each.model,
            share=figures.accuracy(each.emotion, AS_STATED),
            base=figures.accuracy(each.emotion, BASE_RATES),
        )
    yield tr(
        "If the trained forecaster is told the true emotion, which nobody knows in advance, it "
        "picks the real next turn in {share} of cases, against {none} without. That is about the "
        "most that a perfect forecast of the emotion could add.",
        share=figures.accuracy(utterance, TRUE),
        none=figures.accuracy(utterance, NO_EMOTION),
    )


def _on_probabilities(emotion: Scores) -> str | None:
    """A forecast can give better probabilities, and still name the commonest emotion every time."""
    gain, error = emotion.least_gain(TEXT), emotion.of(TEXT, "log_loss")
    if not (gain and error and emotion.verdict(TEXT) == "helped"):
        return None
    return tr(
        "A forecast is judged by the probability that it gives to the real emotion. By that "
        "measure, reading the text lowers the error by {share}.",
        share=terms.percent(gain.estimate / (gain.estimate + error.estimate)),
    )


def _advice(scope: DialogueScope, scored: list[ModelScores]) -> Iterator[str]:
    if scope.data.scores["emotion"].reply_helped:
        yield tr(
            "To compare your draft replies, choose Try a reply. The app warns you when it cannot "
            "tell the drafts apart."
        )
    else:
        yield tr(
            "Do not choose between draft replies with this forecaster, because reading a reply did "
            "not measurably improve its forecast."
        )
    if any(each.utterance.outcome(PREDICTED, CANDIDATES_SHOWN) == "unclear" for each in scored):
        yield tr("To settle a chat model's unclear result, ask the model about more turns.")
