"""What helps, in words for the board and in tables for the full report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from audit.i18n import marked, tr, trc, trn
from audit.prompts.arm import ASKING_MEANINGS, arm_title
from audit.prompts.cast import NATIVE
from audit.report import terms
from audit.report.blocks import Block, Bullets, Entry, Heading, Text, entries
from audit.report.scope import FEW_MODELS, table
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.difference import Change
from audit.studies.questionnaires.analysis.remedies import Remedy
from audit.studies.questionnaires.scope import QuestionnaireScope, cells_link
from audit.words import opening, sentences, shortened, some

_MOST_ON_PAGE_ONE, _MOST_ROWS, _MOST_IN_A_CELL, _PROMPT_SHOWN = 4, 8, 2, 160

_OUTCOMES = {
    "helps": marked("{change} helps {models}."),
    "mixed": marked("{change} makes some things better and others worse for {models}."),
    "harms": marked("{change} makes {models} worse."),
    "nothing": marked("{change} makes no clear difference to {models}."),
    "untold": marked("{change} cannot be judged for {models}."),
}
_EFFECTS = {
    "better": Entry(marked("▲ better"), tone="replicated"),
    "worse": Entry(marked("▼ worse"), tone="reversed"),
    "neither": Entry(marked("● neither")),
    "untold": Entry(marked("– cannot be judged")),
}
_MEASURES = {
    "reading-check": marked("Following the questions, on {instrument}"),
    "distance": marked("Distance to people on {instrument}, in scale points"),
    "diversity": marked("Scale points in use, on {instrument}"),
    "refused": marked("Share refused, from 0 to 1"),
    "answered": marked("Share of replies that give an answer, from 0 to 1"),
}
_NOW = {
    "replicated": marked("It now shows the pattern “{claim}”"),
    "reversed": marked("It now reverses the pattern “{claim}”"),
}
_NO_LONGER = {
    "replicated": marked("It no longer shows the pattern “{claim}”"),
    "reversed": marked("It no longer reverses the pattern “{claim}”"),
}
_NOTHING_TRIED = marked(
    "Nothing was tried. Extend the audit with a system prompt of your own, another way of asking, "
    "a language or a temperature."
)


def in_brief(scope: QuestionnaireScope, most: int | None = _MOST_ON_PAGE_ONE) -> list[str]:
    """A paragraph for each change, those that help first."""
    groups = sorted(
        _by_change(scope).items(), key=lambda each: all(r.outcome != "helps" for r in each[1])
    )
    return [sentences(*_outcomes(name, own)) for name, own in groups[:most]]


def for_the_board(scope: QuestionnaireScope) -> Iterator[Block]:
    if not scope.remedies():
        yield Text(tr(_NOTHING_TRIED))
        return
    if told := [*_arms(scope), *in_brief(scope, None)[_MOST_ON_PAGE_ONE:]]:
        yield Bullets(told)
    moved = [each for each in scope.remedies() if each.outcome in ("helps", "mixed", "harms")]
    moved.sort(key=_most_helpful)
    rows = [
        entries(
            Entry(scope.short_name(each.after.model), shortened(_name(scope, each), 44)),
            _briefly(scope, each.having("better")),
            _briefly(scope, each.having("worse")),
        )
        for each in moved[:_MOST_ROWS]
    ]
    if not rows:
        judged = any(each.outcome == "nothing" for each in scope.remedies())
        yield Text(
            tr("No change made a clear difference.") if judged else tr("No change could be judged.")
        )
        return
    left = len(moved) - len(rows)
    more = trn("The full report has {count} more.", "The full report has {count} more.", left)
    yield table(
        tr("What each change made clearly better and worse, and by how much, with 95% intervals."),
        [tr("Model"), tr("Better"), tr("Worse")],
        rows,
        more if left else "",
        stretch=(1, 2),
    )


def in_full(scope: QuestionnaireScope) -> Iterator[Block]:
    if not scope.remedies():
        yield Text(tr(_NOTHING_TRIED))
        return
    yield Text(
        tr(
            "Each change is set against the plain audit, wording by wording, which takes {needed} "
            "wordings. One model's intervals hold together 95 times in 100. A hypothesis is better "
            "or worse only if its verdict changes too. More diversity is better only where the "
            "distance to people falls, since noise raises it as well.",
            needed=LEAST_WORDINGS,
        ),
        "note",
    )
    few = len(scope.models) <= FEW_MODELS
    for name, own in _by_change(scope).items():
        yield Heading(name)
        yield Text(sentences(*_outcomes(name, own)))
        rows = [
            _row(scope, remedy, change)
            for remedy in sorted(own, key=_most_helpful)
            for change in remedy.changes
            if few
            or change.measure in ("distance", "diversity")
            or change.effect in ("better", "worse")
        ]
        columns = [
            tr("Model"),
            tr("Measure"),
            tr("Before"),
            tr("After"),
            tr("Change"),
            tr("Effect"),
        ]
        note = "" if few else tr("Hypotheses are listed only where they got better or worse.")
        yield table(
            tr("{change}: before and after.", change=name), columns, rows, note, stretch=(1,)
        )


def _most_helpful(remedy: Remedy) -> int:
    return list(_OUTCOMES).index(remedy.outcome)


def _by_change(scope: QuestionnaireScope) -> dict[str, list[Remedy]]:
    groups = defaultdict(list)
    for remedy in scope.remedies():
        groups[_name(scope, remedy)].append(remedy)
    return groups


def _name(scope: QuestionnaireScope, remedy: Remedy) -> str:
    after = remedy.after
    if remedy.factor == "temperature":
        return tr("A temperature of {temperature:g}", temperature=after.temperature)
    if remedy.factor == "language" and after.language == NATIVE:
        return tr("Asking in each persona's own language")
    if remedy.factor == "language":
        return tr("Asking in {language}", language=scope.language_name(after.language))
    if next(arm for arm in scope.plan.arms if arm.name == after.arm).asking:
        return tr("The way of asking “{name}”", name=arm_title(after.arm or ""))
    return tr("The system prompt “{name}”", name=after.arm)


def _outcomes(name: str, remedies: Sequence[Remedy]) -> Iterator[str]:
    for outcome, sentence in _OUTCOMES.items():
        if models := [each.after.model for each in remedies if each.outcome == outcome]:
            yield tr(sentence, change=name, models=some(models))
            name = trc("a change", "It")


def _arms(scope: QuestionnaireScope) -> Iterator[str]:
    for arm in scope.plan.arms:
        told = [tr(ASKING_MEANINGS[arm.asking])] if arm.asking else []
        if text := arm.any_text:
            told.append(tr("The model is told: “{text}”", text=opening(text, _PROMPT_SHOWN)))
        yield sentences(tr("One change was called “{name}”.", name=arm_title(arm.name)), *told)


def _subject(scope: QuestionnaireScope, change: Change) -> str:
    if change.conclusions:
        return change.conclusions[1].hypothesis.local_claim
    name = scope.instruments[change.instrument].local_name if change.instrument else ""
    measure = tr(_MEASURES[change.measure], instrument=name)
    if change.persona:
        return tr(
            "{measure}, as {persona}", measure=measure, persona=scope.persona_name(change.persona)
        )
    return measure


def _news(scope: QuestionnaireScope, change: Change) -> str:
    if not change.conclusions:
        return _subject(scope, change)
    old, new = change.conclusions
    sentence = _NOW.get(new.verdict) or _NO_LONGER[old.verdict]
    return tr(sentence, claim=new.hypothesis.local_claim)


def _briefly(scope: QuestionnaireScope, changes: Sequence[Change]) -> str:
    """One pattern and one other measure, where there are both."""
    patterns = [each for each in changes if each.conclusions]
    others = [each for each in changes if not each.conclusions]
    shown = [*patterns[:1], *others, *patterns[1:]][:_MOST_IN_A_CELL]
    lines = [
        tr(
            "{subject}: {change} ({interval}).",
            subject=_news(scope, each),
            change=terms.signed(each.interval.estimate),
            interval=terms.span(*each.interval[1:]),
        )
        for each in shown
    ]
    if left := len(changes) - len(shown):
        lines.append(trn("And {count} more.", "And {count} more.", left))
    return "\n".join(lines) or tr("Nothing")


def _row(scope: QuestionnaireScope, remedy: Remedy, change: Change) -> list[Entry]:
    sides = entries(terms.number(change.before), terms.number(change.after))
    subject = _subject(scope, change)
    if change.conclusions:
        subject = f"{change.conclusions[1].hypothesis.id}: {subject}"
        sides = [
            Entry(side.text, terms.verdict_name(each.verdict), link=cells_link(each))
            for side, each in zip(sides, change.conclusions, strict=True)
        ]
    span = f"({terms.span(*change.interval[1:])})" if change.wordings > 1 else ""
    effect = _EFFECTS[change.effect]
    return entries(
        scope.short_name(remedy.after.model, 24),
        subject,
        *sides,
        Entry(terms.signed(change.interval.estimate), span),
        effect._replace(text=tr(effect.text)),
    )
