"""The corpora's share of page one: whether a model can stand in for a rater."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from audit.i18n import restated, tr, trn
from audit.report import terms
from audit.report.reporting import PageOne
from audit.studies.corpora.analysis.decision import Decision
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.emotions import DIMENSIONS
from audit.studies.corpora.pages import method, published, summary
from audit.studies.corpora.scope import CorpusScope
from audit.words import listed, sentences

# With more answerers, their reasons would not fit on the page.
_MOST_EXPLAINED = 2


def page_one(scope: CorpusScope) -> PageOne:
    ratings = scope.scored()
    asked = tr(
        "Can a model stand in for a person who rates the emotions in texts? The model's answers "
        "were compared with human raters' answers to {texts}.",
        texts=listed(method.materials(scope)),
    )
    question = [sentences(asked, *_dimensions(scope))]
    limits = [
        *dict.fromkeys(told for rating in ratings for told in _raters_miss_too(rating)),
        tr(
            "The results hold only for texts like these, for this phrasing of the questions, and "
            "at a temperature of {temperature:g}.",
            temperature=scope.temperature,
        ),
        *(
            f"{name}: {restated(note)}"
            for name, corpus in scope.corpora.items()
            for note in corpus.cautions
        ),
    ]
    if not ratings:
        return PageOne(question, why=list(summary.unscored(scope)), limits=limits)
    if not published.has_room(scope):
        groups = list(summary.by_corpus(scope))
        return PageOne(
            question,
            answer=[*summary.unscored(scope), *map(summary.joint_tally, groups)],
            why=list(map(summary.joint_divergence, groups)),
            next_steps=list(_keep_raters(ratings)),
            doubts=summary.cautions(ratings),
            limits=limits,
        )
    reasons = [_reasons(scope, rating) for rating in ratings]
    advice = list(dict.fromkeys(told for rating in ratings for told in _advice(scope, rating)))
    fits = len(ratings) <= _MOST_EXPLAINED
    return PageOne(
        question,
        answer=[*summary.unscored(scope), *_answers(scope, ratings)],
        exhibits=[published.in_brief(scope)],
        why=reasons if fits else [],
        next_steps=[*_keep_raters(ratings), *advice],
        doubts=summary.cautions(ratings),
        limits=limits,
        details=[] if fits else reasons,
    )


def _dimensions(scope: CorpusScope) -> Iterator[str]:
    for name, corpus in scope.corpora.items():
        if set(corpus.emotions) == set(DIMENSIONS):
            yield tr(
                "In {corpus}, the ratings are of how positive (valence), how excited (arousal) and "
                "how much in control (dominance) a person feels.",
                corpus=name,
            )


def _answers(scope: CorpusScope, ratings: list[Rating]) -> Iterator[str]:
    """Corpora on which a model does alike share a sentence."""
    alike = defaultdict(list)
    for rating in ratings:
        alike[scope.answerer_name(rating), summary.tally(rating, "")].append(rating)
    for (model, _), own in alike.items():
        corpora = listed(rating.corpus.name for rating in own)
        subject = tr("On the texts of {corpora}, {model}", corpora=corpora, model=model)
        yield summary.tally(own[0], subject)


def _reasons(scope: CorpusScope, rating: Rating) -> str:
    names = {"corpus": rating.corpus.name, "model": scope.answerer_name(rating)}
    judged = [each for each in rating.decisions if each.checks]
    if not judged:
        return ""
    errors = {name: fmean(_error(each, name) for each in judged) for name in ("model", "rater")}
    if scale := rating.corpus.scale:
        error = tr(
            "On {corpus}'s scale from {lowest} to {highest}, a single answer by {model} is on "
            "average {ours:.2f} points from the raters' mean. A single rater is {theirs:.2f} "
            "points from the other raters' mean.",
            lowest=scale[0],
            highest=scale[-1],
            ours=errors["model"],
            theirs=errors["rater"],
            **names,
        )
    else:
        error = tr(
            "On {corpus}, {model} disagrees with a rater on whether a label applies {ours:.1%} of "
            "the time. Two raters disagree {theirs:.1%} of the time.",
            ours=errors["model"],
            theirs=errors["rater"],
            **names,
        )
    is_explained = all(each.checks["rater"] == "fail" for each in judged)
    return sentences(
        error, _bias(rating), None if is_explained else _tracking(judged), _prior(rating)
    )


def _bias(rating: Rating) -> str | None:
    scores = (rating.emotions.get((emotion, "all")) for emotion in rating.corpus.emotions)
    biases = [score.bias if score else None for score in scores]
    if not rating.corpus.scale or len(biases) < 2:
        return None
    if all(bias and bias.low > 0 for bias in biases):
        return tr("The model gives higher numbers than the raters on every question.")
    if all(bias and bias.high < 0 for bias in biases):
        return tr("The model gives lower numbers than the raters on every question.")
    return None


def _prior(rating: Rating) -> str | None:
    gain = next((each.gain for each in rating.calibrations if each.method == "none"), None)
    if not gain or gain.high >= 0:
        return None
    return tr("Even a guess that never reads the text comes closer to the raters' answers.")


def _tracking(judged: list[Decision]) -> str | None:
    ours, theirs = (
        [r.estimate for each in judged if (r := each.standings[name].correlation)]
        for name in ("model", "rater")
    )
    if not (ours and theirs):
        return None
    return tr(
        "The model's answers follow the raters' from text to text with a correlation of {ours}, "
        "and one rater's answers with {theirs} (0 is not at all, and 1 is perfectly).",
        ours=terms.extent(ours),
        theirs=terms.extent(theirs),
    )


def _keep_raters(ratings: list[Rating]) -> Iterator[str]:
    passed = {
        own.corpus.name for own in ratings for each in own.decisions if each.verdict == "pass"
    }
    corpora = dict.fromkeys(own.corpus.name for own in ratings)
    if others := listed(name for name in corpora if name not in passed):
        yield tr("On texts like those of {corpus}, keep your human raters.", corpus=others)


def _advice(scope: CorpusScope, rating: Rating) -> Iterator[str]:
    names = {"corpus": rating.corpus.name, "model": scope.answerer_name(rating)}
    verdicts = {each.verdict for each in rating.decisions}
    if verdicts == {"pass"}:
        yield trn(
            "If {model} rates {corpus}, still send {sent:,} of the {count:,} text to human raters. "
            "The full report says which, under Decision.",
            "If {model} rates {corpus}, still send {sent:,} of the {count:,} texts to human "
            "raters. The full report says which, under Decision.",
            len(rating.corpus.texts),
            sent=len(rating.referrals),
            **names,
        )
    elif passed := listed(each.emotion for each in rating.decisions if each.verdict == "pass"):
        yield tr(
            "On {corpus}, use {model} only for {emotions}, and keep human raters for the rest.",
            emotions=passed,
            **names,
        )
    has_more = len(rating.corpus.texts) < rating.corpus.size
    if "inconclusive" in verdicts and has_more:
        yield tr("To settle an unclear result, run the audit on more texts.")


def _raters_miss_too(rating: Rating) -> Iterator[str]:
    """Where the midpoint beats a real rater, its criterion asks more of a model than of people."""
    strict = [
        each.emotion
        for each in rating.decisions
        if [name for name, own in each.checks.items() if own == "fail"] == ["midpoint"]
        and _error(each, "rater") > _error(each, "midpoint")
    ]
    if strict:
        yield tr(
            "One criterion is to have less error than always answering the middle of the scale. "
            "On {emotions} in {corpus}, human raters miss that criterion too.",
            emotions=listed(strict),
            corpus=rating.corpus.name,
        )


def _error(decision: Decision, answerer: str) -> float:
    error = decision.standings[answerer].error
    assert error
    return error.estimate
