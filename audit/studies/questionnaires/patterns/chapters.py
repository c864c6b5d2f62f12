"""The chapters on people's patterns: over all phrasings, and in one phrasing."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, product

from audit.i18n import restated_if_proposed, tr, translated
from audit.prompts.cast import NATIVE
from audit.prompts.rewording import MOST_WORDINGS
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Table, Text, entries
from audit.report.glossary import COVERAGE
from audit.report.scope import (
    Column,
    filled,
    interval_entry,
    link_to,
    table,
    table_of,
    where_each_is,
    with_interval,
)
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires import glossary
from audit.studies.questionnaires.patterns import statements
from audit.studies.questionnaires.patterns.conclusions import (
    Conclusion,
    in_people,
    omitted_further,
)
from audit.studies.questionnaires.patterns.entries import (
    claims_note,
    conclusion_entry,
    digits_of,
    estimate_of,
    pattern_name,
    sign_entry,
    verdict_entry,
)
from audit.studies.questionnaires.patterns.figures import draw_evidence, draw_forest
from audit.studies.questionnaires.patterns.findings import (
    Finding,
    Omission,
    findings_of,
    human_findings_of,
    omitted_hypotheses,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, Severity, texts
from audit.studies.questionnaires.validity import statements as validity
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS, PASSING_SHARE, Check
from audit.words import capitalised, listed, sentences, some

_MOST_NAMED = 8


def offer_to_extend(scope: QuestionnaireScope) -> Iterator[Text]:
    every = statements.conclusions_in_view(scope, "language")
    lacks_wordings = (
        c.verdict == "provisional" and len(c.findings) < LEAST_WORDINGS for c in every
    )
    if not scope.plan.is_imported and any(lacks_wordings):
        offer = tr(
            "To settle the provisional results, extend this audit to {wordings} phrasings, with "
            "placebo personas. Nothing is asked twice.",
            wordings=MOST_WORDINGS,
        )
        yield Text(offer, "warning", "extend")


def conclusions_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "Each pattern is measured as one number, averaged over the phrasings. A number above "
            "zero goes the same way as people's pattern. The result is “matches people” when the "
            "whole 95% interval is above zero and the estimate reaches {margin:.0%} of the score's "
            "range. It is “opposite of people” when the same holds below zero. The model must also "
            "pass the attention check, and a difference between cultures must exceed the placebo "
            "range.",
            margin=MARGIN_SHARE,
        ),
        "note",
    )
    yield from offer_to_extend(scope)
    yield from (Text(sentence, "warning") for sentence in texts(statements.people_disagree(scope)))
    yield from checks_table(scope)
    for key, instrument in scope.instruments.items():
        shown = statements.conclusions_in_view(scope, key=key)
        yield Heading(instrument.title)
        yield from map(Text, texts(statements.origin_of_patterns(scope, key)))
        if scope.one_persona and not shown:
            yield Text(tr("None of this questionnaire's patterns involves this persona."))
        yield from _figures(scope, instrument.title, shown)
        yield from _tables(scope, instrument.title, [each for each in shown if not each.further])
        for other in _other_languages(scope, key):
            own = statements.conclusions_in_view(other, key=key)
            name = f"{instrument.title}, {other.language_name(other.language)}"
            yield from chain(_figures(other, name, own), _tables(other, name, own))
        yield from _left_out(scope, omitted_hypotheses(scope.data), key)
        yield from _language(scope, key)
        if instrument.further:
            yield Heading(tr("Additional published patterns"))
            yield Text(translated(instrument.further.note), "note")
            yield from _tables(scope, tr("Additional patterns"), [c for c in shown if c.further])
            yield from _left_out(scope, omitted_further(scope.data), key)


def _other_languages(scope: QuestionnaireScope, key: str) -> Iterator[QuestionnaireScope]:
    """A scope for each other language from which page one reports some model's conclusions."""
    asked = product(scope.models, scope.plan.tasks)
    leads = (statements.leading_conclusions(scope, model, key, task) for model, task in asked)
    for language in dict.fromkeys(lead[0].condition.language for lead in leads if lead):
        if language != scope.language:
            yield scope.in_language(language)


def _figures(scope: QuestionnaireScope, name: str, shown: Sequence[Conclusion]) -> Iterator[Chart]:
    if scope.many_models:
        return
    for number, model in enumerate(scope.models, 1):
        own = [each for each in shown if each.condition.model == model]
        if any(each.interval for each in own):
            caption = tr(
                "{model} on {instrument}: the evidence for each pattern. The model matches people "
                "where a pattern's line stays to the right of zero, and its mark lies outside the "
                "shaded bands.",
                model=model,
                instrument=name,
            )
            unguarded = texts(statements.task_without_placebos(scope, {model: own}))
            yield Chart(
                f"conclusions-{own[0].condition.instrument}-{scope.language}-{number}",
                sentences(caption, scope.setting_in(statements.wordings_of(own)), *unguarded),
                partial(draw_evidence, scope=scope, conclusions=own),
            )


def _tables(scope: QuestionnaireScope, name: str, shown: Sequence[Conclusion]) -> Iterator[Table]:
    for task in scope.plan.tasks:
        if own := [each for each in shown if each.condition.task == task]:
            laid_out = _a_row_a_model if scope.many_models else _table
            yield laid_out(scope, own, f"{name}, {terms.task_name(task)}")


def _a_row_a_model(scope: QuestionnaireScope, own: Sequence[Conclusion], name: str) -> Table:
    found = {(each.condition.model, each.hypothesis.id): each for each in own}
    claims = dict.fromkeys(conclusion.hypothesis.id for conclusion in own)

    rows = [entries(m, *(sign_entry(found[m, k], _estimate) for k in claims)) for m in scope.models]
    return table(
        tr("{name}: results, with 95% intervals.", name=name),
        [tr("Model"), *claims],
        rows,
        "; ".join(dict.fromkeys(terms.verdict_text(each.verdict) for each in own)) + ".",
        claims_note(conclusion.hypothesis for conclusion in own),
        where_each_is("conclusions"),
        stretch=tuple(range(len(claims) + 1)),
    )


def _table(scope: QuestionnaireScope, own: Sequence[Conclusion], name: str) -> Table:
    def band(c: Conclusion) -> str:
        return f"± {terms.number(c.placebos.band, digits_of(c))}" if c.placebos else ""

    def between_wordings(c: Conclusion) -> str:
        return terms.extent(c.estimates, digits_of(c)) if len(c.estimates) > 1 else ""

    columns = filled(
        own,
        (tr("Pattern"), partial(pattern_name, scope)),
        (glossary.CONCLUSION, conclusion_entry),
        (glossary.ESTIMATE, _estimate),
        (tr("Across phrasings"), between_wordings),
        (glossary.PLACEBO_BAND, band),
        (tr("People"), partial(_peoples_estimate, scope)),
    )
    return table_of(tr("{name}: results, with 95% intervals.", name=name), own, columns)


def _peoples_estimate(scope: QuestionnaireScope, result: Finding | Conclusion) -> str:
    human = in_people(scope.data, result)
    return terms.signed(human.estimate if human else None)


def _estimate(conclusion: Conclusion) -> Entry:
    interval = conclusion.interval
    if interval is None or interval.low == interval.high:
        return Entry(estimate_of(conclusion))
    return with_interval(estimate_of(conclusion), terms.span(*interval[1:], digits_of(conclusion)))


def code_with_words(scope: QuestionnaireScope, instrument: str, code: str) -> str:
    """A pattern's code with its words. One that was chosen from the data has none declared."""
    declared = scope.instruments[instrument].every_hypothesis
    return next((f"{code} (“{own.local_claim}”)" for own in declared if own.id == code), code)


def _left_out(scope: QuestionnaireScope, omitted: Sequence[Omission], key: str) -> Iterator[Text]:
    own = {
        (code_with_words(scope, key, o.hypothesis), o.explanation)
        for o in omitted
        if o.instrument == key
    }
    for hypothesis, reason in sorted(own):
        told = tr("{hypothesis} is left out: {reason}.", hypothesis=hypothesis, reason=reason)
        yield Text(told, "note")


def _language(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    every = statements.conclusions_in_view(scope, "language", key=key)
    valid = (c for c in every if c.verdict != "invalid")
    native = [c for c in valid if c.condition.language == NATIVE and c.hypothesis.compares_cultures]
    rows = [
        entries(
            pattern_name(scope, each),
            terms.task_name(each.condition.task),
            verdict_entry(each, estimate_of(each)),
            interval_entry(each.language.interval, digits_of(each)),
            terms.percent(each.language_share),
            tr("No persona") if each.language.measured_by == "control" else tr("English"),
        )
        for each in native
        if each.language
    ]
    if rows and scope.many_models:
        told = tr("The share of each difference that the language could explain was estimated too.")
        yield Text(sentences(told, where_each_is("conclusions")), "note")
    elif rows:
        measured = (tr("In own languages"), tr("Language alone"), tr("Share"))
        yield table(
            tr(
                "When each culture is asked in its own language, the cultures differ in language "
                "too. How much of each difference could the language explain?"
            ),
            [tr("Pattern"), tr("Task"), *measured, tr("Measured by")],
            rows,
            tr(
                "“Measured by” says how the effect of language was estimated. “No persona”: the "
                "same comparison was made without a persona, in each persona's language. "
                "“English”: the effect is the part of the difference that disappears when every "
                "persona is asked in English. A share is given only where the difference is "
                "clearly not zero. It exceeds 100% where the personas work against the effect of "
                "language."
            ),
            tr(
                "These figures are a caution, and not a test. Their 95% intervals are not "
                "corrected for the number of patterns, so one may exclude zero by chance. The "
                "chapter “Each change” makes that correction, and decides whether the language "
                "makes a difference."
            ),
        )
    elif len({language for conclusion in native for language in conclusion.spoken}) > 1:
        yield Text(Kind.LANGUAGE_UNTESTED.about(scope).text, "note")


def checks_table(scope: QuestionnaireScope) -> Iterator[Table]:
    if not (checks := validity.checks_in_view(scope)):
        return
    columns: list[Column[Check]] = [
        (tr("Model"), lambda check: check.model),
        (tr("Questionnaire"), lambda check: scope.place_name(check.instrument, check.task)),
        (tr("Language"), lambda check: capitalised(scope.language_name(check.language))),
        (glossary.ATTENTION_CHECK, _score),
        (tr("Result"), partial(_result, scope)),
    ]
    claims = dict.fromkeys(f"{terms.task_name(c.task)}: {translated(c.claim)}." for c in checks)
    rule = tr(
        "To pass, a model needs {needed:.0%} of the highest possible score in each language. With "
        "{wordings} phrasings or more, its 95% interval must also lie above zero.",
        needed=PASSING_SHARE,
        wordings=LEAST_WORDINGS,
    )
    caption = tr("Did each model pass the attention check?")
    yield table_of(caption, checks, columns, sentences(*claims), rule, stretch=(0, 4))


def _score(check: Check) -> Entry:
    if check.interval is None:
        return Entry(terms.UNKNOWN)
    ends = [end / check.score_range for end in check.interval[1:]]
    link = link_to(f"{check.model}: {translated(check.claim)}", check.cells)
    span = terms.percent_extent(ends) if ends[0] < ends[1] else ""
    return with_interval(terms.percent(check.share), span, link)


def _result(scope: QuestionnaireScope, check: Check) -> Entry:
    if check.passed is None:
        return Entry(terms.verdict_text("unmeasured"), tone="unmeasured")
    if check.passed:
        personas = some(list(map(scope.persona_name, check.failed_as)), _MOST_NAMED)
        but = tr("but fails as {personas}", personas=personas)
        return Entry(tr("▲ passes"), but if check.failed_as else "", tone="replicated")
    shares = check.failed_in if check.language == NATIVE else {}
    scores = [f"{scope.language_name(code)} ({terms.percent(p)})" for code, p in shares.items()]
    where = tr("in {languages}", languages=listed(scores))
    return Entry(tr("▼ fails"), where if scores else "", tone="reversed")


def findings_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "This chapter shows the results in one phrasing, and their intervals cover sampling "
            "error only. Another phrasing can give the opposite result, so read these as detail. "
            "The results that count use all phrasings, and are in the chapter “People's patterns”."
        ),
        "note",
    )
    if scope.many_models:
        yield Text(
            sentences(tr("There are too many results to list here."), where_each_is("findings"))
        )
        for key in scope.instruments:
            yield from _peoples_estimates(scope, key)
        return
    for statement in validity.check_results(scope, validity.checks_in_view(scope)):
        if statement.severity == Severity.INVALID:
            yield Text(statement.text, "warning")
    for key in scope.instruments:
        name = scope.instrument_name(key)
        yield Heading(name)
        every = scope.in_view(findings_of(scope.data), key)
        findings = [finding for finding in every if scope.one_persona in (None, *finding.personas)]
        if not findings:
            yield Text(tr("No pattern was tested."))
        if any(finding.interval for finding in findings):
            caption = tr(
                "{instrument}: estimates, with 95% intervals where replies were sampled.",
                instrument=name,
            )
            see = tr(
                "A mark to the right of the grey band goes the same way as people's pattern, and a "
                "mark to the left goes the opposite way."
            )
            draw = partial(draw_forest, scope=scope, findings=findings)
            yield Chart(f"estimates-{key}", sentences(caption, see, scope.setting), draw)
        for task in scope.plan.tasks:
            if own := [finding for finding in findings if finding.condition.task == task]:
                yield _details(scope, own, f"{name}, {terms.task_name(task)}")
                if any(len(each.sections) > 1 for each in own):
                    yield _by_situation(scope, own, f"{name}, {terms.task_name(task)}")
        yield from _peoples_estimates(scope, key)


def _details(scope: QuestionnaireScope, findings: Sequence[Finding], name: str) -> Table:
    def interval(finding: Finding) -> str:
        if not finding.interval:
            return terms.UNKNOWN
        if finding.interval.low == finding.interval.high:
            return tr("exact")
        return terms.span(*finding.interval[1:], digits_of(finding))

    columns = filled(
        findings,
        (tr("Pattern"), partial(pattern_name, scope)),
        (tr("In this phrasing"), verdict_entry),
        (glossary.ESTIMATE, estimate_of),
        (glossary.INTERVAL, interval),
        (tr("People"), partial(_peoples_estimate, scope)),
        (glossary.CLIFFS_DELTA, lambda finding: terms.signed(finding.cliffs_delta)),
        (glossary.HOLM, lambda finding: terms.p_value(finding.p_holm)),
        (tr("Picks first"), lambda finding: terms.percent(finding.first_position)),
        (COVERAGE, lambda finding: terms.percent(finding.coverage)),
    )
    return table_of(
        tr("{name}: results in one phrasing, with their tests.", name=name), findings, columns
    )


def _by_situation(scope: QuestionnaireScope, findings: Sequence[Finding], name: str) -> Table:
    sections = scope.instruments[findings[0].condition.instrument].sections

    def entry(finding: Finding, section: str) -> Entry:
        interval, digits = finding.sections.get(section), digits_of(finding)
        if interval is None:
            return Entry(terms.UNKNOWN)
        span = terms.span(*interval[1:], digits) if interval.low < interval.high else ""
        return with_interval(terms.signed(interval.estimate, digits), span)

    rows = [
        [
            Entry(pattern_name(scope, f), marks=terms.marks(f.caveats)),
            *(entry(f, s) for s in sections),
        ]
        for f in findings
    ]
    columns = [tr("Pattern"), *(section.local_name for section in sections.values())]
    return table(tr("{name}: each estimate by situation.", name=name), columns, rows)


def _peoples_estimates(scope: QuestionnaireScope, key: str) -> Iterator[Table]:
    # People cannot confirm what was chosen from their own answers.
    chosen = None
    if key in scope.data.undeclared:
        chosen = Entry(tr("chosen from data"), marks=terms.marks(["chosen-from-data"]))
    rows = [
        entries(
            code_with_words(scope, key, each.hypothesis),
            some([scope.data.means[key][code].local_name for code in each.groups], _MOST_NAMED),
            chosen or Entry(terms.verdict_text(each.verdict), tone=each.verdict),
            terms.signed(each.estimate),
            terms.span(each.low, each.high),
        )
        for each in human_findings_of(scope.data).values()
        if each.instrument == key
    ]
    if rows:
        caption = tr(
            "The same patterns in people's answers. Source: {source}.",
            source=restated_if_proposed(scope.data.baselines[key].source),
        )
        columns = (tr("Pattern"), tr("Groups"), tr("Result"), glossary.ESTIMATE)
        yield table(caption, [*columns, tr("Interval, over people")], rows, stretch=(0, 1))
