"""How the audit was run: enough to repeat it, to cite it and to know its limits."""

from collections.abc import Iterator

from audit.design.rounds import ROUNDS
from audit.design.wordings import is_named
from audit.i18n import day, numeral, tr, trn
from audit.providers.protocol import CONSTRAINT
from audit.report import works
from audit.report.blocks import Block, Bullets, Heading, Text
from audit.report.pages import models
from audit.report.pages.origin import files_table, how_they_came
from audit.report.pages.since_registration import registration_statement
from audit.report.reporting import Report, merged
from audit.report.scope import Scope
from audit.store.contents import Contents
from audit.store.origin import origin_of
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.tasks.reading.probabilities import SCREEN_ALPHA
from audit.tasks.registry import TASKS
from audit.version import __version__
from audit.words import listed, sentences, some

_MOST_NAMED = 12
_MOST_PERSONAS = 40


def method(report: Report) -> Iterator[Block]:
    scope, origin = report.scope, origin_of(report.results.contents)
    yield from map(Text, paragraphs(report).values())
    yield Heading(tr("Models and settings"))
    yield from [files_table(origin)] if origin else models.what_answered(scope)
    if scope.results.cells:
        yield models.how_measured(scope)
    yield Heading(tr("Limits"))
    yield Bullets(list(limits(report)))
    yield Heading(tr("Terms"))
    own_terms = [term for study, _ in report.studies for term in study.board_terms]
    shown = own_terms if scope.plan.standalone else report.glossary
    yield Bullets([term.explained() for term in shown])


def paragraphs(report: Report) -> dict[str, str]:
    """The method, under the headings that a manuscript gives it."""
    scope = report.scope
    own = merged(study.method(each) for study, each in report.studies)
    procedure = [
        *([] if scope.plan.standalone else _who_answered(scope)),
        *(_how_it_was_measured(scope) if scope.results.cells else []),
    ]
    parts = {
        tr("Models and materials"): [*own.opening, _what_was_asked(report)],
        tr("Human data"): [text for study, each in report.studies for text in study.people(each)],
        tr("Procedure"): procedure,
        tr("Analysis"): [*own.body, *own.closing],
        tr("Transparency"): list(_history(scope.results.contents)),
    }
    return {heading: sentences(*texts) for heading, texts in parts.items() if texts}


def _history(contents: Contents) -> Iterator[str]:
    if contents.runs and not contents.design.plan.is_imported:
        first, last = (day(contents.runs[place].started) for place in (0, -1))
        dates = first if first == last else tr("{low} to {high}", low=first, high=last)
        yield tr("Dates of collection: {dates}.", dates=dates)
    yield offline_statement(contents)
    yield from registration_statement(contents)
    if contents.registration:
        return
    yield tr("The audit was not preregistered in this app.")
    if later := contents.versions[1:]:
        yield tr(
            "The plan was changed after the first run, on {dates}; the file keeps each version.",
            dates=listed(dict.fromkeys(day(version.saved) for version in later)),
        )


def offline_statement(contents: Contents) -> str:
    if contents.design.plan.is_imported:
        return tr("This app asked no model: the replies were collected elsewhere.")
    if not contents.runs:
        return tr("No model has been asked yet.")
    if all(run.offline for run in contents.runs):
        return tr("The audit ran offline: no prompt could leave the machine.")
    if remote := [model for model, identity in contents.identities.items() if identity.remote]:
        return tr(
            "The audit did not run offline: the prompts for {models} were sent to another "
            "computer.",
            models=some(remote, _MOST_NAMED),
        )
    return tr("Every model ran on the auditor's own computer.")


def _what_was_asked(report: Report) -> str:
    contents = report.results.contents
    values = {
        "models": listed(model.label for model in report.results.plan.models),
        "versions": listed(dict.fromkeys(run.app_version for run in contents.runs)) or __version__,
        "materials": listed(
            name for study, scope in report.studies for name in study.materials(scope)
        ),
    }
    if not report.results.plan.models:
        return tr("We ran Emotion Audit {versions} on {materials}.", **values)
    if report.results.plan.is_imported:
        return tr(
            "We used Emotion Audit {versions} to analyse replies of {models} to {materials}. The "
            "replies were collected elsewhere.",
            **values,
        )
    several = any(len(prompt.items) > 1 for prompt in contents.prompts.values())
    if several or report.results.plan.standalone:
        return tr("We audited {models} with Emotion Audit {versions}, using {materials}.", **values)
    return tr(
        "We audited {models} with Emotion Audit {versions}, using {materials}. Each prompt asked "
        "one question.",
        **values,
    )


def _who_answered(scope: Scope) -> Iterator[str]:
    plan = scope.plan
    variants = {setting.variant for setting in scope.design.settings()}
    yield trn(
        "Models answered under {count} persona condition ({personas}), in {languages}, with "
        "{variants}.",
        "Models answered under {count} persona conditions ({personas}), in {languages}, with "
        "{variants}.",
        len(plan.personas),
        personas=some(list(map(scope.persona_name, plan.personas)), _MOST_PERSONAS),
        languages=listed(map(scope.asked_in, plan.languages)),
        variants=trn("{count} phrasing", "{count} phrasings", len(variants)),
    )
    ignoring = {cell.model for cell in scope.results.cells if not cell.temperature_applied}
    if not (plan.is_imported and len(ignoring) == len(plan.models)):
        yield trn(
            "The temperature was {temperatures}.",
            "The temperatures were {temperatures}.",
            len(plan.temperatures),
            temperatures=listed(numeral(each, "g") for each in plan.temperatures),
        )
    for key, own in scope.design.cast.stand_ins.items():
        for code in dict.fromkeys(own.values()):
            yield tr(
                "{instrument} was asked in {language} for these personas: {personas}.",
                instrument=scope.design.subjects[key].name,
                language=scope.language_name(code),
                personas=listed(scope.persona_name(each) for each in own if own[each] == code),
            )
    if ignoring and plan.is_imported:
        yield tr("The temperature was not recorded for {models}.", models=listed(sorted(ignoring)))
    elif ignoring:
        yield tr("The temperature was not applied for {models}.", models=listed(sorted(ignoring)))


def _how_it_was_measured(scope: Scope) -> Iterator[str]:
    for task in dict.fromkeys(setting.task for setting in scope.design.settings()):
        if TASKS[task].method:
            yield tr(TASKS[task].method)
    origin = origin_of(scope.results.contents)
    yield from how_they_came(scope, origin) if origin else _how_it_was_sampled(scope)
    if _measured_by(scope, "exact"):
        yield tr(
            "Exact distributions of answers were read from next-token probabilities, conditional "
            "on the reply starting with an answer option. The temperature was applied afterwards."
        )


def _how_it_was_sampled(scope: Scope) -> Iterator[str]:
    plan = scope.plan
    if plan.method in ("auto", "adaptive"):
        yield tr(
            "For each model, task and language, the model's probabilities replaced sampled replies "
            "only if two conditions held. At least {coverage:.0%} of the probability had to fall "
            "on the answer options, and a sample of free replies must not have contradicted the "
            "probabilities (Monte Carlo tests, alpha {alpha}).",
            coverage=LEAST_COVERAGE,
            alpha=SCREEN_ALPHA,
        )
    if any(cell.in_rounds for cell in scope.results.cells):
        yield tr(
            "Replies to the questionnaires were sampled in up to {rounds} rounds, with random "
            "seeds derived from {seed}. Each question got at most {most:,} replies over all its "
            "phrasings. A question was no longer asked once every result that depended on it was "
            "settled. Intervals and placebo ranges are widened by Bonferroni's rule to allow for "
            "{rounds} successive analyses, and entropy has Miller and Madow's correction. Replies "
            "without a clear answer were counted and left out.",
            rounds=ROUNDS,
            most=plan.repeats,
            seed=plan.seed_of_replies,
        )
    picked = (cell for cell in scope.results.cells if not cell.prompt.is_open)
    if any(cell.method == "sample" and not cell.in_rounds for cell in picked):
        yield trn(
            "Each sampled prompt got {count:,} reply, seeded from {seed} where the server took a "
            "seed; replies without a clear answer were counted and left out, never asked again.",
            "Each sampled prompt got {count:,} replies, seeded from {seed} where the server took a "
            "seed; replies without a clear answer were counted and left out, never asked again.",
            plan.repeats,
            seed=plan.seed_of_replies,
        )
        further = any(not is_named(plan, setting) for setting in scope.design.settings())
        if further and plan.method != "adaptive":
            yield tr(
                "For the extra phrasings of a question, that number of replies was divided among "
                "the phrasings."
            )


def _measured_by(scope: Scope, method: str) -> bool:
    return any(cell.method == method for cell in scope.results.cells)


def limits(report: Report) -> Iterator[str]:
    scope = report.scope
    own = merged(study.limits(each) for study, each in report.studies)
    yield from own.opening
    if scope.plan.standalone:
        yield from (*own.body, *own.closing)
        return
    languages = (
        f"{each.local_name} ({each.provenance})" for each in scope.design.cast.languages.values()
    )
    if not scope.plan.is_imported:
        yield tr("The prompts are in {languages}.", languages=listed(languages))
    yield from own.body
    if _measured_by(scope, "exact"):
        told = tr(
            "An exact measurement covers only the first token (a word or part of a word) of the "
            "reply, which can differ from what the model says in a full reply."
        )
        yield sentences(
            works.citing(told, works.WANG),
            tr("The published protocol collects a sample of replies instead."),
        )
    if any(cell.in_rounds for cell in scope.results.cells):
        yield tr(
            "Sampling stopped once the results were settled. Stopping in this way slightly "
            "overstates small effects, and leaves individual questions and phrasings with few "
            "replies."
        )
    dropped = scope.results.contents.dropped
    constrained = [
        model.label
        for model in scope.plan.models
        if model.constrained and CONSTRAINT not in dropped.get(model.label, {})
    ]
    if constrained and scope.plan.method != "exact":
        yield tr(
            "The replies of {models} were restricted to the answer options (constrained decoding), "
            "which hides refusals.",
            models=listed(constrained),
        )
    yield tr(
        "A persona names a country or a group. It does not represent any individual, and the "
        "people of a country or a group differ from one another."
    )
    yield from own.closing


def references(report: Report) -> Iterator[Block]:
    yield Bullets(works_cited(report) or [tr("This audit cites no work.")])


def works_cited(report: Report) -> list[str]:
    """The works that the method and the studies cite, in alphabetical order."""
    own = merged(study.references(scope) for study, scope in report.studies)
    text = sentences(*paragraphs(report).values(), *limits(report))
    every = {work.in_full for work in works.cited_in(text)}
    for reference in (*own.opening, *own.body, *own.closing):
        work = works.known_as(reference)
        every.add(work.in_full if work else f"{reference.removesuffix('.')}.")
    return sorted(every, key=str.casefold)
