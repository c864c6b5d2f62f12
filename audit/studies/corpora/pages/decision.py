"""Where a model can stand in for a rater, what calibration adds, and what goes to people."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.scope import Scope, emotion_link, interval_entry, link_to, table
from audit.studies.corpora.analysis import calibration, decision
from audit.studies.corpora.analysis.decision import Decision
from audit.studies.corpora.analysis.rating import SURE, Rating
from audit.studies.corpora.charts import raters as charts
from audit.studies.corpora.pages.disagreement import NO_ANSWERS
from audit.studies.corpora.pages.summary import has_scores, hugging, tally
from audit.words import counted, listed, opening

_LISTED = 15
_TONES = {"pass": "replicated", "fail": "reversed"}
_CHECKS = {
    "rater": "a rater's error",
    "tracking": "a rater's correlation",
    "prior": "the prior",
    "midpoint": "the midpoint",
}
_REASONS = {
    "no-answer": "too few valid answers",
    "not-passed": "an emotion that did not pass",
    "unsure": "the model is unsure",
}


def decisions(scope: Scope) -> Iterator[Block]:
    yield Text(
        "For each emotion: does one draw from the model do as well as one held-out rater, against "
        "the same remaining raters? A pass must match the rater in error and in correlation, and "
        "beat the prior and the midpoint, which never read the text.",
        "note",
    )
    for index, rating in enumerate(scope.ratings(), 1):
        yield Heading(scope.rating_name(rating))
        if not has_scores(rating):
            yield NO_ANSWERS
            continue
        yield Text(f"{rating.condition.model} {tally(rating)}. {scope.setting}")
        yield from (Text(sentence, "warning") for sentence in hugging(rating))
        yield from _verdicts(rating, index)
        yield from _calibration(rating)
        yield from _referrals(rating)


def _verdicts(rating: Rating, index: int) -> Iterator[Block]:
    least = (
        f"A verdict needs {decision.TEXTS_FOR_A_VERDICT} texts with two raters or more, and "
        f"{decision.LEAST_VARIED} on which some rater departs from the usual answer."
    )
    if not any(each.checks for each in rating.decisions):
        yield Text(least, "warning")
        return
    caption = "One draw from each answerer, against the raters who remain when one is held out."
    yield Chart(f"decision-{index}", caption, partial(charts.decisions, rating=rating))
    names = [name for name in terms.ANSWERERS if name in rating.decisions[0].standings]
    digits = 2 if rating.corpus.scale else 3

    def standing(each: Decision, name: str) -> Entry:
        error, r = each.standings[name]
        tracks = f"r {terms.number(r.estimate)}" if r else ""
        return Entry(terms.number(error.estimate if error else None, digits), tracks)

    rows = [
        entries(
            Entry(each.emotion, link=emotion_link(rating, each.emotion)),
            _verdict(each)._replace(marks=terms.marks(rating.caveats)),
            *(standing(each, name) for name in names),
        )
        for each in rating.decisions
    ]
    yield table(
        "The decision, with each answerer's error and correlation (r).",
        ["Emotion", "Verdict", *(terms.ANSWERERS[name] for name in names)],
        rows,
        f"Each requirement must hold over its whole 95% interval. Matching a rater allows "
        f"{decision.ALLOWANCE:.0%} more error, and a correlation lower by {decision.ALLOWANCE} but "
        f"not under {decision.LEAST_CORRELATION}. {least} More texts settle what is inconclusive.",
        stretch=(1,),
    )


def _verdict(each: Decision) -> Entry:
    tone = _TONES.get(each.verdict, each.verdict)
    short = listed(_CHECKS[name] for name, own in each.checks.items() if own == each.verdict)
    detail = {"fail": f"short of {short}", "inconclusive": f"against {short}"}.get(each.verdict, "")
    return Entry(f"{terms.VERDICTS[tone].glyph} {each.verdict}", detail, tone)


def _calibration(rating: Rating) -> Iterator[Block]:
    if not (best := rating.best_calibration):
        yield Text(
            f"Calibration needs valid answers on {calibration.TEXTS_TO_CALIBRATE} texts.", "note"
        )
        return
    rows = [
        entries(
            each.method.capitalize(),
            interval_entry(each.jensen_shannon, 3),
            terms.percent(each.reduction) if each.method != "none" else "",
            terms.number(each.bias),
            interval_entry(each.gain, 3),
            "yes" if each.beats_prior else "no",
        )
        for each in rating.calibrations
    ]
    yield table(
        "Calibration, scored out of fold over 5 folds.",
        ["Method", "Divergence", "Recovered", "Largest bias", "Lead over the prior", "Beats it"],
        rows,
        "Calibration can recover much by sliding towards the prior, so only a lead over the prior "
        f"shows that the model adds something. The exported labels use “{best.method}”.",
    )


def _referrals(rating: Rating) -> Iterator[Block]:
    referrals, texts = rating.referrals, rating.corpus.texts
    if not referrals:
        yield Text("No text needs to go to people.")
        return
    reasons = Counter(reason for each in referrals for reason in each.reasons)
    why = "; ".join(f"{_REASONS[reason]}: {n:,}" for reason, n in reasons.items())
    kept, sent = rating.divergence_if(referred=False), rating.divergence_if(referred=True)
    yield Text(
        f"Send {len(referrals):,} of {counted(len(texts), 'text')} to people ({why})."
        + (
            f" The model diverges by {sent.estimate:.2f} on those, and by {kept.estimate:.2f} on "
            "the rest."
            if kept and sent
            else ""
        )
    )
    rows = []
    for key, emotions, own in referrals[:_LISTED]:
        cells = [cell for (text, _), cell in rating.cells.items() if text == key]
        shown = opening(texts[key].text, 150)
        asked = "all" if len(emotions) == len(rating.corpus.emotions) else ", ".join(emotions)
        said = Entry(shown, link=link_to(shown, cells))
        rows.append(entries(said, opening(asked, 44), "\n".join(_REASONS[r] for r in own)))
    rule = (
        f"Unsure means that its commonest answer has under {SURE:.0%}. The rule sees only the "
        "model's answers, so it cannot catch a label that the model never gives. The exported "
        "tables list every text."
    )
    caption = "The texts to send to people, the most doubtful first."
    yield table(caption, ["Text", "Ask about", "Because of"], rows, rule)
