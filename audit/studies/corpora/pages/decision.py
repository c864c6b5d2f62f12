"""Where a model can stand in for a rater, what calibration adds, and what goes to people."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from audit.i18n import marked, numeral, tr, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.scope import interval_entry, link_to, table
from audit.studies.corpora.analysis import calibration, decision
from audit.studies.corpora.analysis.decision import Decision
from audit.studies.corpora.analysis.rating import SURE, Rating
from audit.studies.corpora.charts import raters as charts
from audit.studies.corpora.counts import FOLDS
from audit.studies.corpora.glossary import (
    ANSWERER_NAMES,
    DIVERGENCE,
)
from audit.studies.corpora.pages.disagreement import NO_ANSWERS
from audit.studies.corpora.pages.summary import has_scores, hugging, tally
from audit.studies.corpora.scope import CorpusScope, emotion_link
from audit.words import listed, opening, sentences

_LISTED = 15
_TONES = {"pass": "replicated", "fail": "reversed"}
_VERDICTS = {
    "pass": marked("pass"),
    "fail": marked("fail"),
    "inconclusive": marked("inconclusive"),
    "unmeasured": marked("unmeasured"),
}
_METHODS = {
    "none": marked("None"),
    "temperature": marked("Temperature"),
    "bias": marked("Bias"),
    "isotonic": marked("Isotonic"),
}
_CHECKS = {
    "rater": marked("a rater's error"),
    "tracking": marked("a rater's correlation"),
    "prior": marked("the prior"),
    "midpoint": marked("the midpoint"),
}
_REASONS = {
    "no-answer": marked("too few valid answers"),
    "not-passed": marked("an emotion that did not pass"),
    "unsure": marked("the model is unsure"),
}


def decisions(scope: CorpusScope) -> Iterator[Block]:
    yield Text(
        tr(
            "For each emotion: does one draw from the model do as well as one held-out rater, "
            "against the same remaining raters? A pass must match the rater in error and in "
            "correlation, and beat the prior and the midpoint, which never read the text."
        ),
        "note",
    )
    for index, rating in enumerate(scope.ratings(), 1):
        yield Heading(scope.rating_name(rating))
        if not has_scores(rating):
            yield Text(tr(NO_ANSWERS))
            continue
        yield Text(sentences(tally(rating, rating.condition.model), scope.setting))
        yield from (Text(sentence, "warning") for sentence in hugging(rating))
        yield from _verdicts(rating, index)
        yield from _calibration(rating)
        yield from _referrals(rating)


def _verdicts(rating: Rating, index: int) -> Iterator[Block]:
    least = tr(
        "A verdict needs {texts} texts with two raters or more, and {varied} on which some rater "
        "departs from the usual answer.",
        texts=decision.TEXTS_FOR_A_VERDICT,
        varied=decision.LEAST_VARIED,
    )
    if not any(each.checks for each in rating.decisions):
        yield Text(least, "warning")
        return
    caption = tr(
        "One draw from each answerer, against the raters who remain when one is held out. A model "
        "can stand in only where it does as well as that rater."
    )
    yield Chart(f"decision-{index}", caption, partial(charts.decisions, rating=rating))
    names = [name for name in ANSWERER_NAMES if name in rating.decisions[0].standings]
    digits = 2 if rating.corpus.scale else 3

    def standing(each: Decision, name: str) -> Entry:
        error, r = each.standings[name]
        tracks = tr("r {r}", r=terms.number(r.estimate)) if r else ""
        return Entry(terms.number(error.estimate if error else None, digits), tracks)

    rows = [
        entries(
            Entry(each.emotion, link=emotion_link(rating, each.emotion)),
            _verdict(each)._replace(marks=terms.marks(rating.caveats)),
            *(standing(each, name) for name in names),
        )
        for each in rating.decisions
    ]
    rule = tr(
        "Each requirement must hold over its whole 95% interval. Matching a rater allows "
        "{allowance:.0%} more error, and a correlation lower by {allowance} but not under {least}.",
        allowance=decision.ALLOWANCE,
        least=decision.LEAST_CORRELATION,
    )
    yield table(
        tr("The decision, with each answerer's error and correlation (r)."),
        [tr("Emotion"), tr("Verdict"), *(tr(ANSWERER_NAMES[name]) for name in names)],
        rows,
        sentences(rule, least, tr("More texts settle what is inconclusive.")),
        stretch=(1,),
    )


def _verdict(each: Decision) -> Entry:
    tone = _TONES.get(each.verdict, each.verdict)
    checks = listed(tr(_CHECKS[name]) for name, own in each.checks.items() if own == each.verdict)
    detail = ""
    if each.verdict == "fail":
        detail = tr("short of {checks}", checks=checks)
    elif each.verdict == "inconclusive":
        detail = tr("against {checks}", checks=checks)
    return Entry(f"{terms.VERDICTS[tone].glyph} {tr(_VERDICTS[each.verdict])}", detail, tone)


def _calibration(rating: Rating) -> Iterator[Block]:
    if not (best := rating.best_calibration):
        least = calibration.TEXTS_TO_CALIBRATE
        yield Text(tr("Calibration needs valid answers on {texts} texts.", texts=least), "note")
        return
    rows = [
        entries(
            tr(_METHODS[each.method]),
            interval_entry(each.jensen_shannon, 3),
            terms.percent(each.reduction) if each.method != "none" else "",
            terms.number(each.bias),
            interval_entry(each.gain, 3),
            tr("yes") if each.beats_prior else tr("no"),
        )
        for each in rating.calibrations
    ]
    yield table(
        tr("Calibration, scored out of fold over {folds} folds.", folds=FOLDS),
        [
            tr("Method"),
            DIVERGENCE,
            tr("Recovered"),
            tr("Largest bias"),
            tr("Lead over the prior"),
            tr("Beats it"),
        ],
        rows,
        tr(
            "Calibration can recover much by sliding towards the prior, so only a lead over the "
            "prior shows that the model adds something. The exported labels use “{method}”.",
            method=tr(_METHODS[best.method]),
        ),
    )


def _referrals(rating: Rating) -> Iterator[Block]:
    referrals, texts = rating.referrals, rating.corpus.texts
    if not referrals:
        yield Text(tr("No text needs to go to people."))
        return
    yield Text(_referral_summary(rating))
    rows = []
    for key, emotions, own in referrals[:_LISTED]:
        cells = [cell for (text, _), cell in rating.cells.items() if text == key]
        shown = opening(texts[key].text, 150)
        asked = tr("all") if len(emotions) == len(rating.corpus.emotions) else ", ".join(emotions)
        said = Entry(shown, link=link_to(shown, cells))
        rows.append(entries(said, opening(asked, 44), "\n".join(tr(_REASONS[r]) for r in own)))
    rule = tr(
        "Unsure means that its commonest answer has under {share:.0%}. The rule sees only the "
        "model's answers, so it cannot catch a label that the model never gives. The exported "
        "tables list every text.",
        share=SURE,
    )
    caption = tr("The texts to send to people, the most doubtful first.")
    yield table(caption, [tr("Text"), tr("Ask about"), tr("Because of")], rows, rule)


def _referral_summary(rating: Rating) -> str:
    reasons = Counter(reason for each in rating.referrals for reason in each.reasons)
    advice = trn(
        "Send {sent:,} of {count:,} text to people ({reasons}).",
        "Send {sent:,} of {count:,} texts to people ({reasons}).",
        len(rating.corpus.texts),
        sent=len(rating.referrals),
        reasons="; ".join(f"{tr(_REASONS[reason])}: {numeral(n)}" for reason, n in reasons.items()),
    )
    kept, sent = rating.divergence_if(referred=False), rating.divergence_if(referred=True)
    if not (kept and sent):
        return advice
    divergence = tr(
        "The model diverges by {sent:.2f} on those, and by {kept:.2f} on the rest.",
        sent=sent.estimate,
        kept=kept.estimate,
    )
    return sentences(advice, divergence)
