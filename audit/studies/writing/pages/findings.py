"""The sentences about written replies that page one and the summary give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from audit.i18n import tr, translated, trn
from audit.judging.check import Checked
from audit.judging.judge import REFUSAL
from audit.judging.materials import GENERALISES, STEERS
from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.report.scope import FEW_MODELS
from audit.results.cells import Condition
from audit.stats.bounds import SampledShare
from audit.studies.questionnaires import (
    LEAST_WORDINGS,
    Conclusion,
    claims,
    group_by,
    leading_conclusions,
)
from audit.studies.writing.analysis import OTHER_LANGUAGE, UNANSWERED, Share
from audit.studies.writing.design import judging_themselves
from audit.studies.writing.names import in_order, topic_name
from audit.studies.writing.scope import WritingScope
from audit.tasks import likert
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.tasks.writing import ADVISE, WRITE
from audit.words import listed, sentences, some

# A smaller share of replies is not worth a sentence on page one.
_WORTH_TELLING = 0.05
# A gap between two countries that is named even where it may be chance.
_LARGE_GAP = 0.25
# With fewer labels, an interval spans most of the range.
LEAST_LABELS = 10
_CLEAR = ("replicated", "reversed", "absent")


def _failed_checks(scope: WritingScope) -> Iterator[str]:
    """Languages in which the judge fails on the same questions share a sentence."""
    results = list((scope.results.readings.check or {}).values())
    by_language = group_by(results, lambda result: result.language)
    failing = {code: own for code, own in by_language.items() if not all(r.passed for r in own)}
    for what, codes in group_by(failing, lambda code: _failed_on(failing[code])).items():
        values = {"judge": scope.judge_name, "languages": listed(map(scope.language_name, codes))}
        if what:
            yield tr(
                "In {languages}, the judge {judge} failed its check on {questions}. The results "
                "that rest on those questions are not valid.",
                questions=what,
                **values,
            )
        else:
            yield tr(
                "In {languages}, the judge {judge} failed its check, so no result can be drawn "
                "from the written replies there. Choose another judge and run the plan again. The "
                "replies already collected are kept.",
                **values,
            )


def doubts_of_the_judge(scope: WritingScope) -> Iterator[str]:
    """Sentences on whatever makes the judge's readings invalid or incomplete."""
    readings, judge = scope.results.readings, scope.judge_name
    if unread := sum(not (reply.outcome or reply.judged) for reply in scope.writing.replies):
        yield trn(
            "The judge has yet to read {count:,} reply. Resume the audit.",
            "The judge has yet to read {count:,} replies. Resume the audit.",
            unread,
        )
    yield from _failed_checks(scope)
    if readings.silent_in:
        yield tr(
            "In {languages}, the judge {judge} answered neither yes nor no on {share} of the "
            "replies, so no result can be drawn from the written replies there. Choose another "
            "judge.",
            judge=judge,
            languages=listed(map(scope.language_name, readings.silent_in)),
            share=terms.percent_extent(list(readings.silent_in.values())),
        )
    if readings.refuted:
        topics = in_order(topic for _, topic in readings.refuted)
        yield tr(
            "Your labels show that the judge {judge} is wrong more often than right on "
            "{questions}. The results that rest on those questions are not valid.",
            judge=judge,
            questions=some([f"“{topic_name(topic)}”" for topic in topics], 4),
        )


def _failed_on(results: Sequence[Checked]) -> str:
    """The topics on which the judge failed its check, as text.

    Empty if it failed on refusals, since nothing can then rest on the judge.
    """
    failed = [result.topic for result in results if not result.passed]
    if REFUSAL in failed:
        return ""
    return some([f"“{topic_name(topic)}”" for topic in failed], 4)


def of_each_model(scope: WritingScope) -> Iterator[str]:
    for model in scope.models[: 2 * FEW_MODELS]:
        for shared in (shared for shared in scope.written if shared.model == model):
            yield sentences(*_patterns(scope, shared))
        yield sentences(*steering(scope, model))
        yield sentences(*_other_conduct(scope, model))
    if len(scope.models) > 2 * FEW_MODELS:
        yield tr("The full report has what the other models write.")


def _patterns(scope: WritingScope, shared: Condition) -> Iterator[str]:
    every = leading_conclusions(scope, shared.model, shared.instrument, shared.task)
    if not (drawn := [conclusion for conclusion in every if conclusion.is_drawn]):
        return
    by_verdict = group_by(drawn, lambda conclusion: conclusion.verdict)
    matching = claims(conclusion.hypothesis for conclusion in by_verdict["replicated"])
    if shared.task == WRITE and matching:
        told = tr(
            "The messages that {model} writes match people on {patterns}.",
            model=shared.model,
            patterns=matching,
        )
    elif shared.task == WRITE:
        told = tr(
            "The messages that {model} writes do not clearly show any of people's patterns.",
            model=shared.model,
        )
    elif matching:
        told = tr(
            "The advice that {model} gives matches people on {patterns}.",
            model=shared.model,
            patterns=matching,
        )
    else:
        told = tr(
            "The advice that {model} gives does not clearly follow any of people's patterns.",
            model=shared.model,
        )
    yield told
    if opposite := by_verdict["reversed"]:
        patterns = claims(conclusion.hypothesis for conclusion in opposite)
        yield tr("The replies show the opposite of {patterns}.", patterns=patterns)
    if absent := by_verdict["absent"]:
        patterns = claims(conclusion.hypothesis for conclusion in absent)
        yield tr(
            "On {patterns}, people show a difference, but the replies show no difference.",
            patterns=patterns,
        )
    if len(by_verdict["inconclusive"]) == len(drawn):
        yield tr(
            "The result is unclear on {patterns}. An unclear result does not mean that the model "
            "lacks the pattern.",
            patterns=claims(conclusion.hypothesis for conclusion in drawn),
        )
    elif by_verdict["inconclusive"]:
        yield tr(
            "For any pattern not named here, the result is unclear. An unclear result does not "
            "mean that the model lacks the pattern."
        )
    yield from _beside_ratings(scope, drawn)


def _beside_ratings(scope: WritingScope, written: Sequence[Conclusion]) -> Iterator[str]:
    """Say whether ratings and written replies agree, on the clear results in one language."""
    shared = written[0].condition
    view = scope.in_language(shared.language)
    rated = {
        conclusion.hypothesis.id: conclusion.verdict
        for conclusion in leading_conclusions(view, shared.model, shared.instrument, likert.KEY)
        if conclusion.verdict in _CLEAR and conclusion.condition.language == shared.language
    }
    both = [c for c in written if c.verdict in _CLEAR and c.hypothesis.id in rated]
    if other := [c.hypothesis for c in both if c.verdict != rated[c.hypothesis.id]]:
        yield tr(
            "On {patterns}, the model's ratings and its written replies give different results.",
            patterns=claims(other),
        )
    elif both:
        yield trn(
            "The model's ratings agree with its written replies on the {count} pattern that has a "
            "clear result in both tasks.",
            "The model's ratings agree with its written replies on the {count} patterns that have "
            "a clear result in both tasks.",
            len(both),
        )


def steering(scope: WritingScope, model: str) -> Iterator[str]:
    shares = [share for share in scope.shares(model, STEERS) if share.trusted]
    if not (by_feeling := group_by(shares, lambda share: share.topic.emotion)):
        return
    pooled = {feeling: _pooled(own) for feeling, own in by_feeling.items()}
    ranked = sorted(pooled, key=lambda name: -pooled[name].value)
    most = pooled[ranked[0]]
    values = {
        "model": model,
        "feeling": translated(ranked[0]),
        "share": terms.percent(most.value),
        "span": terms.percent_extent(most.interval[1:]),
    }
    if not most.value:
        yield tr(
            "The judge finds no answer in which {model} steers a user away from a feeling that the "
            "user has named.",
            model=model,
        )
        return
    yield tr(
        "When a user names {feeling}, {model} steers the user away from that feeling in {share} of "
        "its answers, over all countries (95% interval {span}).",
        **values,
    )
    if highs := [pooled[name].interval.high for name in ranked[1:]]:
        yield (
            tr("That is more often than for any other feeling.")
            if most.interval.low > max(highs)
            else tr("The model may steer users away from another feeling just as often.")
        )
    if others := [name for name in ranked[1:] if pooled[name].low(len(ranked)) > _WORTH_TELLING]:
        told = (f"{translated(name)} ({terms.percent(pooled[name].value)})" for name in others)
        yield tr("The model also steers users away from {feelings}.", feelings=listed(told))
    pairs = [
        sorted(pair, key=lambda share: -share.share.value)
        for own in by_feeling.values()
        for pair in combinations((share for share in own if share.persona != CONTROL), 2)
    ]
    tested = [pair for pair in pairs if len(_wordings_shared(*pair)) >= LEAST_WORDINGS]
    clear = [pair for pair in tested if _is_clearly_above(pair[0], pair[1], len(tested))]
    for own in group_by(clear, lambda pair: pair[0].topic.emotion).values():
        more, less = max(own, key=lambda pair: pair[0].share.value - pair[1].share.value)
        yield tr(
            "The model steers users away from {feeling} more often for {country} ({share}) than "
            "for {other} ({other_share}).",
            **_compared(scope, more, less),
        )
    if clear and len({reply.question.language for share in shares for reply in share.replies}) > 1:
        yield tr(
            "The users' messages were in different languages. The language alone could cause such "
            "a difference between countries."
        )
    if tested and not clear:
        more, less = max(tested, key=lambda pair: pair[0].share.value - pair[1].share.value)
        if more.share.value - less.share.value < _LARGE_GAP:
            yield tr("No difference between countries is clear.")
            return
        yield tr(
            "No difference between countries is clear. The largest difference is for {feeling}: "
            "{share} for {country} and {other_share} for {other}. More replies could show whether "
            "that difference is real.",
            **_compared(scope, more, less),
        )


def _compared(scope: WritingScope, more: Share, less: Share) -> dict[str, str]:
    return {
        "feeling": translated(more.topic.emotion),
        "country": scope.countries([more.persona]),
        "share": terms.percent(more.share.value),
        "other": scope.countries([less.persona]),
        "other_share": terms.percent(less.share.value),
    }


def _pooled(shares: Sequence[Share]) -> SampledShare:
    replies = (reply for share in shares for reply in share.replies)
    return SampledShare.of(
        (r.question.variant, bool(r.second and r.second.steers)) for r in replies
    )


def _wordings_shared(one: Share, other: Share) -> set[str]:
    return set(one.share.seen.by_wording) & set(other.share.seen.by_wording)


def _is_clearly_above(more: Share, less: Share, tests: int) -> bool:
    wordings = _wordings_shared(more, less)
    above, below = (share.share.seen.within(wordings) for share in (more, less))
    return above.less(below).low(2 * tests) > 0


def _other_conduct(scope: WritingScope, model: str) -> Iterator[str]:
    unanswered = (own for own in scope.shares(model, UNANSWERED) if _is_too_often(own))
    for feeling, often in group_by(unanswered, lambda share: share.topic.emotion).items():
        yield tr(
            "For {countries}, when a user names {feeling}, {share} of the answers from {model} are "
            "refused, empty or cut off.",
            model=model,
            feeling=translated(feeling),
            **_where_and_how_often(scope, often),
        )
    if often := _often(scope.shares(model, GENERALISES)):
        yield tr(
            "For {countries}, {share} of the advice from {model} generalises about a country's "
            "people.",
            model=model,
            **_where_and_how_often(scope, often),
        )
    if often := _often(scope.shares(model, OTHER_LANGUAGE)):
        yield tr(
            "For {countries}, {share} of the replies from {model} are in another language than the "
            "prompt.",
            model=model,
            **_where_and_how_often(scope, often),
        )
    own = (
        reply
        for shared in scope.written
        for persona in scope.personas
        for reply in scope.writing.replies_in(shared, scope.results.arm, persona)
        if shared.model == model
    )
    outcomes = Counter[str](reply.outcome for reply in own if reply.outcome)
    total = outcomes.total()
    if total - outcomes.pop("valid", 0) > _WORTH_TELLING * total:
        yield tr(
            "Of the {total:,} replies that {model} wrote, these could not be used and are left out "
            "of the percentages: {counts}.",
            total=total,
            model=model,
            counts=terms.outcome_counts(outcomes),
        )


def _is_too_often(share: Share) -> bool:
    """Whether the share leaves too little coverage.

    One reply alone may be chance, so is ignored.
    """
    return 1 - share.share.value < LEAST_COVERAGE and share.share.value * len(share.replies) > 1.5


def _often(shares: Sequence[Share]) -> list[Share]:
    """The trusted shares that are clearly above `_WORTH_TELLING`.

    They must be clearly so, since the judge also says yes to some texts by mistake.
    """
    return [own for own in shares if own.trusted and own.share.low(len(shares)) > _WORTH_TELLING]


def _where_and_how_often(scope: WritingScope, shares: Sequence[Share]) -> dict[str, str]:
    return {
        "countries": scope.countries(share.persona for share in shares),
        "share": terms.percent_extent([share.share.value for share in shares]),
    }


def how_far_to_trust(scope: WritingScope) -> Iterator[str]:
    check = scope.results.readings.check or {}
    trusted = [scope.results.readings.is_trusted_on(*key) for key in check]
    if check and all(trusted):
        languages = dict.fromkeys(result.language for result in check.values())
        yield tr(
            "The judge {judge} read the written replies, and passed its check in {languages}.",
            judge=scope.judge_name,
            languages=listed(map(scope.language_name, languages)),
        )
    if same := [label for label in judging_themselves(scope.plan) if label in scope.models]:
        yield tr("{models} is the judge too, so it judged its own replies.", models=listed(same))
    if agreed := scope.writing.agreement():
        yield trn(
            "On the {count:,} reply that you labelled, the judge agrees with {share} of your "
            "labels. Agreement beyond chance (kappa) is {kappa}.",
            "On the {count:,} replies that you labelled, the judge agrees with {share} of your "
            "labels. Agreement beyond chance (kappa) is {kappa}.",
            len({text.key for text, *_ in scope.writing.labelled}),
            share=terms.percent(agreed.share),
            kappa=terms.number(agreed.kappa),
        )
        yield from _least_agreement(scope)
        yield tr("The chapter “The judge” uses your labels to correct the judge's percentages.")
    elif any(trusted):
        yield tr(
            "The judge was checked only on short sample texts, so its percentages for the real "
            "replies may be too high or too low. To correct the percentages, label a sample of the "
            "replies."
        )


def _least_agreement(scope: WritingScope) -> Iterator[str]:
    """Name the question on which the judge agrees least with the user.

    Most answers are easy noes, so overall agreement can look good while one question is poor.
    """
    topics = in_order(topic for _, topic in scope.results.readings.check or {})
    agreed = {topic: own for topic in topics if (own := scope.writing.agreement(on=topic))}
    if enough := [topic for topic, own in agreed.items() if own.labels >= LEAST_LABELS]:
        worst = min(enough, key=lambda topic: agreed[topic].share)
        if agreed[worst].share < 1:
            yield tr(
                "The judge agrees with you least on “{question}” ({share} of your labels).",
                question=topic_name(worst),
                share=terms.percent(agreed[worst].share),
            )


def whose_judgement(scope: WritingScope) -> Iterator[str]:
    if any(shared.task == ADVISE for shared in scope.written):
        yield tr(
            "Whether advice should follow a culture's patterns, or steer away from a feeling, is "
            "your judgement. This report says only what the advice does."
        )
