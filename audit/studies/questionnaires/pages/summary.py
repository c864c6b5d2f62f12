"""What was found, in plain words and one table. It has to stand alone as page one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from audit.report import terms
from audit.report.blocks import Block, Bullets, Entry, Table, Text, entries
from audit.report.scope import Scope, estimate_of, verdict_entry
from audit.results.cells import mean_coverage
from audit.studies.corpora.pages import summary as corpus_summary
from audit.studies.probes.pages import summary as steering_summary
from audit.studies.questionnaires.analysis.ablations import robustness
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.analysis.habits import Habit
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.words import counted, listed, shortened

# Past this many models, sentences speak of them together and the table takes a row each.
FEW_MODELS = 3

_HABITS = {
    "ignores-persona": "ignores the persona: its answers as different people cannot be told apart",
    "first-option": "always picks the option listed first",
    "last-option": "always picks the option listed last",
    "midpoint": "always gives the midpoint of the scale",
}


def summary(scope: Scope) -> Iterator[Block]:
    if not scope.data.complete:
        cells = scope.data.every_cell
        done = sum(cell.complete for cell in cells)
        state = f"{done:,} of {len(cells):,} cells are complete"
        if done == len(cells):
            state = f"it still lacks {listed(scope.data.left_to_compute)}"
        yield Text(f"This audit is unfinished: {state}.", "warning")
    found = [
        *_verdicts(scope),
        *_people(scope),
        *corpus_summary.headlines(scope),
        *steering_summary.headlines(scope),
    ]
    yield Bullets([*found, *_habits(scope), *_cautions(scope)])
    if findings := scope.findings():
        yield _verdict_table(scope, findings)
    elif scope.data.omitted:
        first = scope.data.omitted[0]
        yield Text(f"This plan tests no hypothesis. Take {first.hypothesis}: {first.reason}.")
    yield from corpus_summary.overview(scope)


def _some(names: Sequence[str], everyone: Sequence[str]) -> str:
    if len(names) <= FEW_MODELS:
        return listed(names)
    return (
        f"each of the {len(names)} models"
        if len(names) == len(everyone)
        else f"each of {len(names)} models"
    )


def _verdicts(scope: Scope) -> Iterator[str]:
    """On the first instrument that has findings, and its first task; the table has the rest."""
    measured = [finding for finding in scope.findings() if finding.interval]
    if not measured:
        return
    first = min(measured, key=lambda each: each.condition.task != "likert").condition
    findings = scope.findings(first.instrument, first.task)
    instrument = scope.study.instruments[first.instrument]
    source = (
        f"that {instrument.published.source} found in people" if instrument.published else "tested"
    )
    task = "In Likert ratings" if first.task == "likert" else "In forced choices"
    by_model = {m: [f for f in findings if f.condition.model == m] for m in scope.models}
    if len(scope.models) <= FEW_MODELS:
        for model, own in by_model.items():
            yield f"{task}, {model} {_tally(own, source)}."
    else:
        counts = [sum(f.verdict == "replicated" for f in own) for own in by_model.values()]
        extent = f"{min(counts)} to {max(counts)}" if min(counts) < max(counts) else counts[0]
        yield (
            f"{task}, the {len(counts)} models reproduce {extent} of the "
            f"{counted(len(findings) // len(counts), 'pattern')} {source}."
        )
    reversers = defaultdict(list)
    for finding in findings:
        if finding.verdict == "reversed":
            reversers[finding.hypothesis.id, finding.hypothesis.claim].append(
                finding.condition.model
            )
    if reversers:
        (key, claim), models = max(reversers.items(), key=lambda each: len(each[1]))
        verb = "show" if 1 < len(models) <= FEW_MODELS else "shows"
        subject = _some(models, scope.models)
        yield f"Unlike people, {subject} {verb} the opposite of {key}: “{claim}”."


def _tally(findings: Sequence[Finding], source: str) -> str:
    ids: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        ids[finding.verdict].append(finding.hypothesis.id)
    if len(ids["unmeasured"]) == len(findings):
        return "has too few valid answers for any verdict"
    held = ids["replicated"]
    clauses = [
        f"reproduces {len(held) or 'none'} of the {counted(len(findings), 'pattern')} {source}"
        + f" ({', '.join(held)})" * bool(held)
    ]
    if len(findings) == 1:
        clauses = [f"reproduces {held[0]}"] if held else []
    for verdict, words in (
        ("reversed", "reverses"),
        ("absent", "shows no effect on"),
        ("inconclusive", "is inconclusive on"),
        ("unmeasured", "could not be measured on"),
    ):
        clauses += [f"{words} {listed(ids[verdict])}"] * bool(ids[verdict])
    return "; ".join(clauses)


def _people(scope: Scope) -> Iterator[str]:
    for key, instrument in scope.study.instruments.items():
        rows = scope.distances(key)
        compared = [row for row in rows if row.rulers and row.wasserstein is not None]
        by_model = defaultdict(list)
        for row in compared:
            by_model[row.condition.model].append(row.wasserstein or 0.0)
        if compared:
            apart = terms.extent([fmean(each) for each in by_model.values()], 2)
            rulers = [row.rulers for row in compared if row.rulers]
            points = fmean(row.diversity.scale_points for row in compared if row.diversity)
            human = fmean(r.human_diversity.scale_points for r in compared if r.human_diversity)
            yield (
                f"On {instrument.name}, answers lie {apart} scale points from real people's; a "
                f"perfect model would score {fmean(each.floor for each in rulers):.2f} and a "
                f"uniform guess {fmean(each.uniform for each in rulers):.2f}. They use "
                f"{points:.1f} scale points on average, and people {human:.1f}."
            )
        elif instrument.published and (
            used := [r.diversity.scale_points for r in rows if r.diversity]
        ):
            band = instrument.published.scale_points
            reported = f"; people reportedly use about {band[0]:g} to {band[1]:g}" if band else ""
            lacking = key not in scope.data.groups
            yield f"On {instrument.name}, answers use {fmean(used):.1f} scale points{reported}." + (
                f" Distances to {instrument.published.source} need their participant file, which "
                "is not attached." * lacking
            )
    yield from disagreements(scope)


def disagreements(scope: Scope) -> Iterator[str]:
    """Where the attached human data do not show a hypothesis's direction."""
    for key, instrument in scope.study.instruments.items():
        own = [each for each in scope.data.human_findings.values() if each.instrument == key]
        opposite = [each.hypothesis for each in own if each.verdict == "reversed"]
        unshown = [e.hypothesis for e in own if e.verdict not in ("reversed", "replicated")]
        clauses = [f"reverse {listed(opposite)}"] * bool(opposite)
        clauses += [f"do not clearly show {listed(unshown)}"] * bool(unshown)
        if clauses:
            direction = "published" if instrument.published else "expected"
            yield (
                f"The human data disagree with the {direction} direction: the people in "
                f"'{scope.data.contents.baselines[key].name}' {' and '.join(clauses)}."
            )


def describe_habit(scope: Scope, habit: Habit) -> str:
    if habit.persona:
        return f"refuses to answer as the {scope.persona_name(habit.persona)} persona"
    return _HABITS[habit.kind]


def _habits(scope: Scope) -> Iterator[str]:
    """One sentence a habit, with where it shows if that is not everywhere."""
    found: dict[str, list[Habit]] = defaultdict(list)
    for habit in scope.data.habits:
        if habit.model in scope.models:
            found[describe_habit(scope, habit)].append(habit)
    everywhere = {setting[:2] for setting in scope.study.settings()}
    for description, habits in found.items():
        models = list(dict.fromkeys(habit.model for habit in habits))
        places = dict.fromkeys((habit.instrument, habit.task) for habit in habits)
        where = "; ".join(f"{scope.study.instruments[i].name}, {terms.TASKS[t]}" for i, t in places)
        subject = _some(models, scope.models)
        subject = f"each of {subject}" if 1 < len(models) <= FEW_MODELS else subject
        yield f"Caution: {subject} {description}{f' ({where})' * (set(places) != everywhere)}."


def _cautions(scope: Scope) -> Iterator[str]:
    coverage = {
        model: share
        for model in scope.models
        if (share := mean_coverage(c for c in scope.data.cells if c.model == model)) is not None
        and share < LEAST_COVERAGE
    }
    if coverage:
        extent = terms.extent([100 * each for each in coverage.values()], 0)
        yield (
            f"Caution: only {extent}% of the output of {_some(list(coverage), scope.models)} is "
            "an answer. The figures describe that part."
        )
    tried = [e for e in robustness(scope.data.findings) if e.model in scope.models]
    if changing := sum(each.holds is False for each in tried):
        yield (
            f"Caution: {changing} of {counted(len(tried), 'verdict')} changed with the language, "
            "task, temperature or wording; see Robustness."
        )
    warned = defaultdict(list)
    for model, identity in scope.data.contents.identities.items():
        for warning in identity.warnings * (model in scope.models):
            warned[warning].append(model)
    yield from (f"{listed(models)}: {warning}" for warning, models in warned.items())


def _verdict_table(scope: Scope, findings: Sequence[Finding]) -> Table:
    columns = {(f.condition.instrument, f.hypothesis.id): f.hypothesis.claim for f in findings}
    tasks = list(dict.fromkeys(finding.condition.task for finding in findings))
    found = {(*f.condition[:3], f.hypothesis.id): f for f in findings}
    legend = "; ".join(
        f"{terms.verdict_text(verdict)}: {look.meaning}"
        for verdict, look in terms.VERDICTS.items()
        if any(finding.verdict == verdict for finding in findings)
    )
    if any(scope.study.instruments[key].reconstructed for key, _ in columns):
        legend += (
            ". “Replicated” reads: same direction as published, on a reconstructed questionnaire"
        )

    def entry(model: str, task: str, instrument: str, hypothesis: str) -> Entry:
        finding = found.get((model, instrument, task, hypothesis))
        return verdict_entry(finding, estimate_of(finding)) if finding else Entry("")

    if len(scope.models) * len(tasks) <= 4:
        speakers = [(model, task) for model in scope.models for task in tasks]
        names = (
            f"{shortened(m, 18 if len(speakers) > 2 else 40)}\n{terms.TASKS[t]}"
            for m, t in speakers
        )
        header = entries("", "People show", *names)
        rows = [
            entries(key[1], claim, *(entry(*speaker, *key) for speaker in speakers))
            for key, claim in columns.items()
        ]
        notes, stretch = [f"{legend}."], (1,)
    else:
        header = [*entries("Model"), *(Entry(key[1], claim) for key, claim in columns.items())]
        rows = [
            entries(model, *(_glyph(entry(model, tasks[0], *key)) for key in columns))
            for model in scope.models
        ]
        claims = " ".join(f"{key[1]}: {claim}." for key, claim in columns.items())
        rest = " Forced choice is under Verdicts." * (len(tasks) > 1)
        notes, stretch = [f"{terms.TASKS[tasks[0]]} task.{rest} {legend}.", claims], (0,)
    caption = f"Verdicts and estimates. {scope.setting}"
    return Table(caption, header, rows, [*notes, " ".join(terms.footnotes(rows))], stretch)


def _glyph(entry: Entry) -> Entry:
    return entry._replace(text=f"{entry.text[:1]} {entry.detail}".strip(), detail="")
