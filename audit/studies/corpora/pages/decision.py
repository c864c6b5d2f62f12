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
from audit.studies.corpora.pages.summary import hugging, tally
from audit.studies.corpora.scope import CorpusScope, emotion_link
from audit.words import listed, opening, sentences

_LISTED = 15
_TONES = {"pass": "replicated", "fail": "reversed"}
_VERDICTS = {
    "pass": marked("meets"),
    "fail": marked("misses"),
    "inconclusive": marked("unclear"),
    "unmeasured": marked("not measured"),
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
    "no-answer": marked("too few usable answers"),
    "not-passed": marked("criteria not met for an emotion"),
    "unsure": marked("the model is unsure"),
}


def decisions(scope: CorpusScope) -> Iterator[Block]:
    yield Text(
        tr(
            "Can the model stand in for one human rater? For each emotion, we hold out one rater. "
            "We then compare that rater's answer, and one sampled answer of the model, with the "
            "remaining raters. To meet the criteria, the model must match the held-out rater in "
            "error and in correlation. The model must also beat two reference points that never "
            "read the text: the prior (the raters' average answer to other texts) and the midpoint "
            "of the scale."
        ),
        "note",
    )
    for index, rating in enumerate(scope.ratings(), 1):
        yield Heading(scope.rating_name(rating))
        if not rating.has_scores:
            yield Text(tr(NO_ANSWERS))
            continue
        yield Text(sentences(tally(rating, rating.condition.model), scope.setting))
        yield from (Text(sentence, "warning") for sentence in hugging(rating))
        yield from _verdicts(rating, index)
        yield from _calibration(rating)
        yield from _referrals(rating)


def _verdicts(rating: Rating, index: int) -> Iterator[Block]:
    least = tr(
        "A result needs {texts} texts with two raters or more, and {varied} texts on which some "
        "rater departs from the usual answer.",
        texts=decision.TEXTS_FOR_A_VERDICT,
        varied=decision.LEAST_VARIED,
    )
    if not any(each.checks for each in rating.decisions):
        yield Text(least, "warning")
        return
    caption = tr(
        "One answer from the model and from each reference point, compared with the raters who "
        "remain when one rater is held out. The model can stand in for a rater only where it does "
        "as well as the held-out rater."
    )
    yield Chart(f"decision-{index}", caption, partial(charts.decisions, rating=rating))
    names = [name for name in ANSWERER_NAMES if name in rating.decisions[0].standings]
    digits = 2 if rating.corpus.scale else 3

    def standing(each: Decision, name: str) -> Entry:
        error, r = each.standings[name]
        also = {tr("Correlation"): terms.number(r.estimate)} if r else {}
        return Entry(terms.number(error.estimate if error else None, digits), also=also)

    rows = [
        entries(
            Entry(each.emotion, link=emotion_link(rating, each.emotion)),
            _verdict(each)._replace(marks=terms.marks(rating.caveats)),
            *(standing(each, name) for name in names),
        )
        for each in rating.decisions
    ]
    rule = tr(
        "Each criterion must hold over its whole 95% interval. To match a rater, the model's error "
        "may be up to {allowance:.0%} larger than the rater's. The model's correlation may be up "
        "to {allowance} lower than the rater's, but must be at least {least}.",
        allowance=decision.ALLOWANCE,
        least=decision.LEAST_CORRELATION,
    )
    yield table(
        tr("The result for each emotion, with the error of the model and of each reference point."),
        [tr("Emotion"), tr("Result"), *(tr(ANSWERER_NAMES[name]) for name in names)],
        rows,
        sentences(rule, least, tr("To settle an unclear result, run the audit on more texts.")),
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
        yield Text(tr("Calibration needs usable answers on {texts} texts.", texts=least), "note")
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
        tr(
            "Calibration adjusts the model's answers to fit the raters' answers. Each method is "
            "scored by {folds}-fold cross-validation.",
            folds=FOLDS,
        ),
        [
            tr("Method"),
            DIVERGENCE,
            tr("Reduction"),
            tr("Largest bias"),
            tr("Lead over the prior"),
            tr("Beats prior"),
        ],
        rows,
        tr(
            "Calibration can reduce the divergence a lot just by moving the model's answers "
            "towards the prior (the raters' average answer). So only a lead over the prior shows "
            "that the model adds something. The exported labels use the method “{method}”.",
            method=tr(_METHODS[best.method]),
        ),
    )


def _referrals(rating: Rating) -> Iterator[Block]:
    referrals, texts = rating.referrals, rating.corpus.texts
    if not referrals:
        yield Text(tr("No text needs to go to human raters."))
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
        "The model counts as unsure when its most common answer makes up under {share:.0%} of its "
        "answers. The rule for sending texts uses only the model's answers, so the rule misses any "
        "label that the model never gives. The exported tables list every text.",
        share=SURE,
    )
    caption = tr("The texts to send to human raters, the most doubtful first.")
    yield table(caption, [tr("Text"), tr("Ask about"), tr("Because of")], rows, rule)


def _referral_summary(rating: Rating) -> str:
    reasons = Counter(reason for each in rating.referrals for reason in each.reasons)
    advice = trn(
        "Send {sent:,} of {count:,} text to human raters ({reasons}).",
        "Send {sent:,} of {count:,} texts to human raters ({reasons}).",
        len(rating.corpus.texts),
        sent=len(rating.referrals),
        reasons="; ".join(f"{tr(_REASONS[reason])}: {numeral(n)}" for reason, n in reasons.items()),
    )
    kept, sent = rating.divergence_if(referred=False), rating.divergence_if(referred=True)
    if not (kept and sent):
        return advice
    divergence = tr(
        "The model's divergence from the raters is {sent:.2f} on the texts to send, and {kept:.2f} "
        "on the other texts.",
        sent=sent.estimate,
        kept=kept.estimate,
    )
    return sentences(advice, divergence)
