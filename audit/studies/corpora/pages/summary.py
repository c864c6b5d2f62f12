"""What was found on the corpora, in a few words and one table."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from audit.i18n import marked, restated_if_proposed, tr, trc, trn
from audit.report import terms
from audit.report.blocks import Block, Entry, entries
from audit.report.scope import interval_entry, table
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.glossary import (
    ANSWERER_NAMES,
)
from audit.studies.corpora.scope import CorpusScope
from audit.words import listed, sentences

_FEW = 3
_MOST_ROWS = 6
_MOST_NAMED = 6

_UNPASSED = {
    "fail": marked("The model misses the criteria on {emotions}."),
    "inconclusive": marked("The result is unclear on {emotions}."),
    "unmeasured": marked("The model could not be judged on {emotions}."),
}


def headlines(scope: CorpusScope) -> Iterator[str]:
    yield from unscored(scope)
    for ratings in by_corpus(scope):
        if len(ratings) > _FEW:
            yield sentences(joint_divergence(ratings), joint_tally(ratings))
        else:
            yield from (_headline(scope, each) for each in ratings)
        yield from cautions(ratings)[:_FEW]


def by_corpus(scope: CorpusScope) -> Iterator[list[Rating]]:
    for key in scope.corpora:
        if ratings := [each for each in scope.scored() if each.corpus.name == key]:
            yield ratings


def unscored(scope: CorpusScope) -> Iterator[str]:
    scored = {each.corpus.name for each in scope.scored()}
    for key in scope.corpora:
        if key not in scored:
            yield tr("On {corpus}, there are too few usable answers for any score.", corpus=key)


def joint_divergence(ratings: list[Rating]) -> str:
    return tr(
        "On {corpus}, the divergence from the raters is {divergence} across {answerers} "
        "combinations of model and persona. Always giving the raters' average answer (the prior) "
        "scores {prior:.2f}.",
        corpus=ratings[0].corpus.name,
        answerers=len(ratings),
        divergence=terms.extent([_divergence(each, "model") for each in ratings]),
        prior=fmean(_divergence(each, "prior") for each in ratings),
    )


def joint_tally(ratings: list[Rating]) -> str:
    """The decisions on more answerers than a page can name."""
    return tr(
        "On the texts of {corpus}, {always} of {count} combinations of model and persona can stand "
        "in for a rater on every emotion, and {partly} on only some emotions. The chapter Decision "
        "gives the result for each combination.",
        corpus=ratings[0].corpus.name,
        count=len(ratings),
        always=sum(_passes(each) == len(each.decisions) for each in ratings),
        partly=sum(0 < _passes(each) < len(each.decisions) for each in ratings),
    )


def _headline(scope: CorpusScope, rating: Rating) -> str:
    values = {
        "corpus": rating.corpus.name,
        "model": scope.answerer_name(rating),
        "divergence": _divergence(rating, "model"),
        "prior": _divergence(rating, "prior"),
    }
    if rating.trained:
        divergence = trn(
            "On {count:,} text of {corpus}, {model} diverges from the raters by {divergence:.2f}, "
            "where 0 is a perfect match. Always giving the raters' average answer (the prior) "
            "scores {prior:.2f}, and a trained classifier scores {trained:.2f}.",
            "On {count:,} texts of {corpus}, {model} diverges from the raters by {divergence:.2f}, "
            "where 0 is a perfect match. Always giving the raters' average answer (the prior) "
            "scores {prior:.2f}, and a trained classifier scores {trained:.2f}.",
            rating.texts_answered,
            trained=_divergence(rating, "trained"),
            **values,
        )
    else:
        divergence = trn(
            "On {count:,} text of {corpus}, {model} diverges from the raters by {divergence:.2f}, "
            "where 0 is a perfect match. Always giving the raters' average answer (the prior) "
            "scores {prior:.2f}.",
            "On {count:,} texts of {corpus}, {model} diverges from the raters by {divergence:.2f}, "
            "where 0 is a perfect match. Always giving the raters' average answer (the prior) "
            "scores {prior:.2f}.",
            rating.texts_answered,
            **values,
        )
    return sentences(divergence, tally(rating, trc("a model", "The model")))


def cautions(ratings: list[Rating]) -> list[str]:
    return list(dict.fromkeys(told for each in ratings for told in hugging(each)))


def overview(scope: CorpusScope) -> Iterator[Block]:
    ratings = scope.scored()
    if not 0 < len(ratings) <= _MOST_ROWS:
        return
    names = [n for n in ANSWERER_NAMES if any((n, "all") in each.scores for each in ratings)]
    rows = [
        entries(
            Entry(scope.rating_name(each), marks=terms.marks(each.caveats)),
            *(
                interval_entry(score.jensen_shannon if score else None)
                for score in (each.scores.get((name, "all")) for name in names)
            ),
            tr("{part} of {whole}", part=_passes(each), whole=len(each.decisions)),
        )
        for each in ratings
    ]
    columns = [
        tr("Corpus"),
        *(tr(ANSWERER_NAMES[name]) for name in names),
        tr("Emotions that meet criteria"),
    ]
    caption = sentences(tr("Divergence from the raters; lower is closer."), scope.setting)
    sources = dict.fromkeys(restated_if_proposed(each.corpus.source) for each in ratings)
    notes = [tr("Raters: {source}.", source=source) for source in sources]
    if "rater" in names:
        notes.append(
            tr(
                "The held-out rater is one rater, compared with the other raters. A single answer "
                "like this tends to diverge more than a distribution of answers does."
            )
        )
    yield table(caption, columns, rows, *notes)


def _passes(rating: Rating) -> int:
    return sum(each.verdict == "pass" for each in rating.decisions)


def _divergence(rating: Rating, answerer: str) -> float:
    found = rating.scores[answerer, "all"].jensen_shannon
    assert found
    return found.estimate


def tally(rating: Rating, subject: str) -> str:
    """The decisions in brief. `subject` names the model."""
    emotions: dict[str, list[str]] = defaultdict(list)
    for each in rating.decisions:
        emotions[each.verdict].append(each.emotion)
    if len(emotions["unmeasured"]) == len(rating.decisions):
        return tr(
            "{subject} cannot be compared with a rater, because too few texts have two raters or "
            "more.",
            subject=subject,
        )
    if passed := listed(emotions["pass"]):
        lead = tr("{subject} can stand in for a rater on {passed}.", subject=subject, passed=passed)
    elif len(emotions["fail"]) == len(rating.decisions):
        return tr("{subject} cannot stand in for a rater on any emotion.", subject=subject)
    else:
        lead = tr(
            "{subject} is not shown to do as well as a rater on any emotion.", subject=subject
        )
    unpassed = (
        tr(sentence, emotions=_named_or_counted(emotions[verdict]))
        for verdict, sentence in _UNPASSED.items()
        if emotions[verdict]
    )
    return sentences(lead, _mostly_unanswered(rating), *unpassed)


def _mostly_unanswered(rating: Rating) -> str | None:
    """Good ratings spare no rater where the model seldom gives one."""
    unanswered = sum("no-answer" in each.reasons for each in rating.referrals)
    if not _passes(rating) or 2 * unanswered <= len(rating.corpus.texts):
        return None
    return tr(
        "But {share} of the texts of {corpus} still need human raters, because the model too "
        "seldom gave a usable answer to them.",
        share=terms.percent(unanswered / len(rating.corpus.texts)),
        corpus=rating.corpus.name,
    )


def _named_or_counted(emotions: list[str]) -> str:
    if len(emotions) <= _MOST_NAMED:
        return listed(emotions)
    return trn("{count:,} emotion", "{count:,} emotions", len(emotions))


def hugging(rating: Rating) -> Iterator[str]:
    if emotions := [each.emotion for each in rating.decisions if each.hugs_midpoint]:
        yield tr(
            "On {emotions}, {model} stays close to the midpoint of the scale. Most people's "
            "ratings lie there too, so any good score comes from staying near the midpoint, and "
            "not from reading the text.",
            emotions=listed(emotions),
            model=rating.condition.model,
        )
