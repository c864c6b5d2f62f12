"""The paper's three ablations, and whether each verdict holds across all that was run."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.report import terms
from audit.report.blocks import Block, Bullets, Chart, Heading, Text, entries
from audit.report.scope import Scope, table
from audit.results.cells import first_position_share
from audit.studies.questionnaires.analysis import ablations as analysis
from audit.studies.questionnaires.analysis.ablations import Level, Pair
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.charts import estimates, people
from audit.studies.questionnaires.pages.summary import describe_habit
from audit.words import counted, listed


def ablations(scope: Scope) -> Iterator[Block]:
    yield Heading("Temperature")
    yield from list(_temperature(scope)) or [
        Text("Not run. It needs the Likert task, and two or more temperatures that are applied.")
    ]
    yield Heading("Native language against English")
    pairs = analysis.native_against_english(scope.data.findings)
    pairs = [pair for pair in pairs if scope.shows(pair.first.condition, "language")]
    for task in scope.plan.tasks:
        if own := [pair for pair in pairs if pair.first.condition.task == task]:
            names = ("Native language", "English")
            yield from _paired(own, names, f"language-{task}", f"{terms.TASKS[task]} estimates")
    yield from _language_distances(scope)
    if not pairs:
        yield Text("Not run. It needs both languages, and a persona whose own is not English.")
    yield Heading("Likert against forced choice")
    pairs = analysis.likert_against_choice(scope.data.findings)
    if pairs := [pair for pair in pairs if scope.shows(pair.first.condition)]:
        yield from _paired(pairs, ("Likert", "Forced choice"), "task", "Estimates")
    else:
        yield Text("Not run. It needs both tasks.")


def _temperature(scope: Scope) -> Iterator[Block]:
    for key in scope.study.instruments:
        levels = [
            level
            for level in scope.data.levels
            if level.condition.instrument == key
            and scope.shows(level.condition, "temperature")
            and scope.data.temperature_applied(level.condition.model, level.condition.temperature)
        ]
        by_model = [sorted(e for e in levels if e.condition.model == m) for m in scope.models]
        if sentences := [_warming(own[0], own[-1]) for own in by_model if len(own) > 1]:
            name = scope.instrument_name(key)
            yield Bullets([f"{scope.study.instruments[key].name}: {each}" for each in sentences])
            caption = f"{name}: diversity and distance as temperature rises, over all personas."
            draw = partial(people.temperature, scope=scope, levels=levels)
            yield Chart(f"temperature-{key}", caption, draw)


def _warming(cold: Level, hot: Level) -> str:
    sentence = (
        f"from temperature {cold.condition.temperature:g} to {hot.condition.temperature:g}, "
        f"{hot.condition.model} goes from {cold.scale_points:.1f} to {hot.scale_points:.1f} "
        "scale points in use"
    )
    if cold.wasserstein is None or hot.wasserstein is None:
        return f"{sentence}."
    apart = f"from {cold.wasserstein:.2f} to {hot.wasserstein:.2f}"
    return f"{sentence}, and {apart} in distance to people."


def _paired(pairs: Sequence[Pair], names: tuple[str, str], key: str, what: str) -> Iterator[Block]:
    sentences = []
    for model in dict.fromkeys(pair.first.condition.model for pair in pairs):
        own = [pair for pair in pairs if pair.first.condition.model == model]
        first, second = (sum(pair[side].verdict == "replicated" for pair in own) for side in (0, 1))
        changes = [
            f"{a.hypothesis.id} ({a.verdict} against {b.verdict})"
            for a, b in own
            if a.verdict != b.verdict
        ]
        outcome = f"The verdict differs on {listed(changes)}." if changes else "No verdict differs."
        sentences.append(
            f"{model} replicates {first} of {len(own)} under “{names[0]}” and {second} under "
            f"“{names[1]}”. {outcome}"
        )
    yield Bullets(sentences)
    caveats = {c for pair in pairs for finding in pair for c in finding.caveats}
    notes = " ".join(text for name, (_, text) in terms.CAVEATS.items() if name in caveats)
    caption = f"{what}: {names[0]} beside {names[1]}. Right of the band is like people. {notes}"
    yield Chart(key, caption.strip(), partial(estimates.paired, pairs=pairs, names=names))


def _language_distances(scope: Scope) -> Iterator[Block]:
    rows = [
        entries(
            level.condition.model,
            scope.study.instruments[level.condition.instrument].name,
            scope.language_name(level.condition.language),
            terms.number(level.scale_points),
            terms.number(level.wasserstein),
        )
        for level in scope.data.levels
        if scope.shows(level.condition, "language")
    ]
    if rows and len(scope.plan.languages) > 1:
        columns = ["Model", "Instrument", "Language", "Points in use", "Distance"]
        yield table("Diversity and distance by prompt language, over all personas.", columns, rows)


def robustness(scope: Scope) -> Iterator[Block]:
    def row_of(finding: Finding) -> str:
        parts = (terms.TASKS[finding.condition.task], scope.condition_name(finding.condition))
        return ", ".join(filter(None, parts))

    untried = []
    for model in scope.models:
        findings = [each for each in scope.data.findings if each.condition.model == model]
        results = [each for each in analysis.robustness(findings) if each.holds is not None]
        if not results:
            untried.append(model)
            continue
        changing = [each.hypothesis for each in results if not each.holds]
        yield Text(
            f"For {model}, the verdict holds in every condition on "
            f"{len(results) - len(changing)} of {counted(len(results), 'hypothesis', 'hypotheses')}"
            + (f", and changes on {listed(changing)}." if changing else ".")
        )
        caption = f"{model}: every verdict in every condition. A column of one shape holds."
        draw = partial(estimates.grid, findings=findings, row_of=row_of)
        yield Chart(f"robustness-{scope.models.index(model) + 1}", caption, draw)
    if untried:
        whose = "" if untried == scope.models else f" of {listed(untried)}"
        yield Text(
            f"The verdicts{whose} rest on one condition at most. Add languages, temperatures, "
            "tasks or wordings to see whether they hold."
        )
    yield from _habits(scope)


def _habits(scope: Scope) -> Iterator[Block]:
    rows = [
        entries(
            habit.model,
            f"{scope.study.instruments[habit.instrument].name}, {terms.TASKS[habit.task]}",
            describe_habit(scope, habit),
        )
        for habit in scope.data.habits
        if habit.model in scope.models
    ]
    if rows:
        yield table(
            "Habits that undercut the verdicts.", ["Model", "Where", "Habit"], rows, stretch=(2,)
        )
    rows = []
    for model in scope.models:
        choices = [c for c in scope.data.cells if c.model == model and c.question.order]
        if (share := first_position_share(choices)) is not None:
            rows.append(entries(model, terms.percent(share)))
    if rows:
        caption = (
            "Position bias. Every pair is asked in both orders, so a model without it scores 50%."
        )
        yield table(caption, ["Model", "Picks the first option"], rows)
