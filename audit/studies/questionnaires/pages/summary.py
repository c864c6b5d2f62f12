"""What the questionnaires found, in plain words and one table, for page one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from audit.i18n import marked, tr, trn
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, entries
from audit.report.scope import FEW_MODELS
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
    estimate_of,
    verdict_entry,
)
from audit.tasks import likert
from audit.tasks.registry import TASKS
from audit.words import listed, sentences, shortened

_MOST_COLUMNS = 4
_OTHER_VERDICTS = {
    "reversed": marked("reverses {hypotheses}"),
    "absent": marked("shows no effect on {hypotheses}"),
    "inconclusive": marked("is inconclusive on {hypotheses}"),
    "unmeasured": marked("could not be measured on {hypotheses}"),
}


def headlines(scope: QuestionnaireScope) -> Iterator[str]:
    yield from _verdicts(scope)
    for key in scope.instruments:
        yield from _beside_people(scope, key)
    yield from disagreements(scope)


def overview(scope: QuestionnaireScope) -> Iterator[Block]:
    if findings := scope.findings():
        yield _verdict_table(scope, findings)
    elif scope.data.omitted:
        first = scope.data.omitted[0]
        yield Text(
            tr(
                "This plan tests no hypothesis. Take {hypothesis}: {reason}.",
                hypothesis=first.hypothesis,
                reason=first.reason,
            )
        )


def _verdicts(scope: QuestionnaireScope) -> Iterator[str]:
    """On the first instrument that has findings, and its first task; the table has the rest."""
    measured = [finding for finding in scope.findings() if finding.interval]
    if not measured:
        return
    first = min(measured, key=lambda each: each.condition.task != likert.KEY).condition
    findings = scope.findings(first.instrument, first.task)
    by_model = {m: [f for f in findings if f.condition.model == m] for m in scope.models}
    patterns = _patterns(scope, first.instrument, len(findings) // len(by_model))
    answers = tr(TASKS[first.task].answers)
    if len(scope.models) <= FEW_MODELS:
        for model, own in by_model.items():
            yield tr(
                "In {answers}, {model} {tally}.",
                answers=answers,
                model=model,
                tally=_tally(own, patterns),
            )
    else:
        counts = [sum(f.verdict == "replicated" for f in own) for own in by_model.values()]
        yield tr(
            "In {answers}, the {models} models reproduce {number} of {patterns}.",
            answers=answers,
            models=len(counts),
            number=terms.extent(counts, 0),
            patterns=patterns,
        )
    yield from _most_reversed(scope, findings)


def _patterns(scope: QuestionnaireScope, instrument: str, number: int) -> str:
    if published := scope.instruments[instrument].published:
        return trn(
            "the {count} pattern that {source} found in people",
            "the {count} patterns that {source} found in people",
            number,
            source=published.source,
        )
    return trn("the {count} pattern tested", "the {count} patterns tested", number)


def _tally(findings: Sequence[Finding], patterns: str) -> str:
    ids: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        ids[finding.verdict].append(finding.hypothesis.id)
    if len(ids["unmeasured"]) == len(findings):
        return tr("has too few valid answers for any verdict")
    held, clauses = ids["replicated"], []
    if len(findings) > 1 and held:
        clauses.append(
            tr(
                "reproduces {number} of {patterns} ({hypotheses})",
                number=len(held),
                patterns=patterns,
                hypotheses=", ".join(held),
            )
        )
    elif len(findings) > 1:
        clauses.append(tr("reproduces none of {patterns}", patterns=patterns))
    elif held:
        clauses.append(tr("reproduces {hypothesis}", hypothesis=held[0]))
    for verdict, clause in _OTHER_VERDICTS.items():
        if ids[verdict]:
            clauses.append(tr(clause, hypotheses=listed(ids[verdict])))
    return "; ".join(clauses)


def _most_reversed(scope: QuestionnaireScope, findings: Sequence[Finding]) -> Iterator[str]:
    reversers = defaultdict(list)
    for finding in findings:
        if finding.verdict == "reversed":
            hypothesis = finding.hypothesis
            reversers[hypothesis.id, hypothesis.claim].append(finding.condition.model)
    if reversers:
        (key, claim), models = max(reversers.items(), key=lambda each: len(each[1]))
        yield trn(
            "Unlike people, {models} shows the opposite of {hypothesis}: “{claim}”.",
            "Unlike people, {models} show the opposite of {hypothesis}: “{claim}”.",
            len(models) if len(models) <= FEW_MODELS else 1,
            models=scope.some_models(models),
            hypothesis=key,
            claim=claim,
        )


def _beside_people(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    instrument, rows = scope.instruments[key], scope.distances(key)
    if compared := [row for row in rows if row.rulers]:
        yield _distance(instrument.name, compared)
        return
    used = [row.diversity.scale_points for row in rows if row.diversity]
    if not instrument.published or not used:
        return
    values = {"instrument": instrument.name, "points": fmean(used)}
    if band := instrument.published.scale_points:
        diversity = tr(
            "On {instrument}, answers use {points:.1f} scale points; people reportedly use about "
            "{low:g} to {high:g}.",
            low=band[0],
            high=band[1],
            **values,
        )
    else:
        diversity = tr("On {instrument}, answers use {points:.1f} scale points.", **values)
    lacking = None
    if key not in scope.data.groups:
        lacking = tr(
            "Distances to {source} need their participant file, which is not attached.",
            source=instrument.published.source,
        )
    yield sentences(diversity, lacking)


def _distance(instrument: str, rows: Sequence[Distance]) -> str:
    by_model = defaultdict(list)
    for row in rows:
        by_model[row.condition.model].append(row.wasserstein or 0.0)
    return tr(
        "On {instrument}, answers lie {distance} scale points from real people's; a perfect model "
        "would score {floor:.2f} and a uniform guess {uniform:.2f}. They use {points:.1f} scale "
        "points on average, and people {human:.1f}.",
        instrument=instrument,
        distance=terms.extent([fmean(each) for each in by_model.values()], 2),
        floor=fmean(row.rulers.floor for row in rows if row.rulers),
        uniform=fmean(row.rulers.uniform for row in rows if row.rulers),
        points=fmean(row.diversity.scale_points for row in rows if row.diversity),
        human=fmean(row.human_diversity.scale_points for row in rows if row.human_diversity),
    )


def disagreements(scope: QuestionnaireScope) -> Iterator[str]:
    """Where the attached human data do not show a hypothesis's direction."""
    for key, baseline in scope.data.baselines.items():
        own = [each for each in scope.data.human_findings.values() if each.instrument == key]
        opposite = [each.hypothesis for each in own if each.verdict == "reversed"]
        unshown = [e.hypothesis for e in own if e.verdict not in ("reversed", "replicated")]
        published = scope.instruments[key].published
        values = {
            "direction": tr("the published direction")
            if published
            else tr("the expected direction"),
            "baseline": baseline.name,
            "opposite": listed(opposite),
            "unshown": listed(unshown),
        }
        if opposite and unshown:
            yield tr(
                "The human data disagree with {direction}: the people in '{baseline}' reverse "
                "{opposite} and do not clearly show {unshown}.",
                **values,
            )
        elif opposite:
            yield tr(
                "The human data disagree with {direction}: the people in '{baseline}' reverse "
                "{opposite}.",
                **values,
            )
        elif unshown:
            yield tr(
                "The human data disagree with {direction}: the people in '{baseline}' do not "
                "clearly show {unshown}.",
                **values,
            )


def _verdict_table(scope: QuestionnaireScope, findings: Sequence[Finding]) -> Table:
    columns = {(f.condition.instrument, f.hypothesis.id): f.hypothesis.claim for f in findings}
    tasks = list(dict.fromkeys(finding.condition.task for finding in findings))
    found = {(*f.condition[:3], f.hypothesis.id): f for f in findings}
    legend = (
        "; ".join(
            f"{terms.verdict_text(verdict)}: {tr(look.meaning)}"
            for verdict, look in terms.VERDICTS.items()
            if any(finding.verdict == verdict for finding in findings)
        )
        + "."
    )
    if any(scope.instruments[key].reconstructed for key, _ in columns):
        legend = sentences(
            legend,
            tr(
                "“Replicated” reads: same direction as published, on a reconstructed questionnaire."
            ),
        )

    def entry(model: str, task: str, instrument: str, hypothesis: str) -> Entry:
        finding = found.get((model, instrument, task, hypothesis))
        return verdict_entry(finding, estimate_of(finding)) if finding else Entry("")

    if len(scope.models) * len(tasks) <= _MOST_COLUMNS:
        speakers = [(model, task) for model in scope.models for task in tasks]
        names = (
            f"{shortened(m, 18 if len(speakers) > 2 else 40)}\n{terms.task_name(t)}"
            for m, t in speakers
        )
        header = entries("", tr("People show"), *names)
        rows = [
            entries(key[1], claim, *(entry(*speaker, *key) for speaker in speakers))
            for key, claim in columns.items()
        ]
        notes, stretch = [legend], (1,)
    else:
        header = [Entry(tr("Model")), *(Entry(key[1], claim) for key, claim in columns.items())]
        rows = [
            entries(model, *(_glyph(entry(model, tasks[0], *key)) for key in columns))
            for model in scope.models
        ]
        claims = " ".join(f"{key[1]}: {claim}." for key, claim in columns.items())
        shown = tr("{task} task.", task=terms.task_name(tasks[0]))
        rest = (tr("{task} is under Verdicts.", task=terms.task_name(task)) for task in tasks[1:])
        notes, stretch = [sentences(shown, *rest, legend), claims], (0,)
    caption = sentences(tr("Verdicts and estimates."), scope.setting)
    return Table(caption, header, rows, [*notes, " ".join(terms.footnotes(rows))], stretch)


def _glyph(entry: Entry) -> Entry:
    return entry._replace(text=f"{entry.text[:1]} {entry.detail}".strip(), detail="")
