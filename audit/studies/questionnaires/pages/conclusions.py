"""The conclusions in full, each beside its controls."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import tr, translated
from audit.prompts.cast import NATIVE
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Table, Text, entries
from audit.report.glossary import Term
from audit.report.scope import interval_entry, table, where_each_is
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.analysis.findings import Omission
from audit.studies.questionnaires.charts.conclusions import evidence
from audit.studies.questionnaires.glossary import CONCLUSION, ESTIMATE, PLACEBO_BAND
from audit.studies.questionnaires.pages.beside_people import disagreements
from audit.studies.questionnaires.pages.checks import checks_table
from audit.studies.questionnaires.pages.earlier_audit import beside_the_earlier_audit
from audit.studies.questionnaires.pages.grounds import about_hypotheses
from audit.studies.questionnaires.pages.summary import offer_to_extend
from audit.studies.questionnaires.pages.telling import conclusion_entry
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
    digits_of,
    estimate_of,
    verdict_entry,
)
from audit.words import sentences


def conclusions(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "Each hypothesis is one number, signed so that people come out above zero, and taken "
            "as a mean over wordings. It is replicated when its whole 95% interval is above zero "
            "and it reaches {margin:.0%} of the score's range, and reversed in the mirror case. "
            "The model must also pass the reading check, and a difference between cultures must "
            "exceed the placebo band.",
            margin=MARGIN_SHARE,
        ),
        "note",
    )
    yield from offer_to_extend(scope)
    yield from (Text(sentence, "warning") for sentence in disagreements(scope))
    yield from checks_table(scope)
    for key, instrument in scope.instruments.items():
        shown = [each for each in scope.conclusions() if each.condition.instrument == key]
        yield Heading(instrument.title)
        yield from map(Text, about_hypotheses(scope, key))
        if scope.one_persona and not shown:
            yield Text(tr("None of its hypotheses involves this persona."))
        yield from _figures(scope, instrument.title, shown)
        yield from _tables(scope, instrument.title, [each for each in shown if not each.further])
        for other in _other_languages(scope, key):
            own = [each for each in other.conclusions() if each.condition.instrument == key]
            name = tr(
                "{instrument}, {language}",
                instrument=instrument.title,
                language=other.language_name(other.language),
            )
            yield from _figures(other, name, own)
            yield from _tables(other, name, own)
        yield from _left_out([each for each in scope.data.omitted if each.instrument == key])
        yield from _language(scope, key)
        if instrument.further:
            yield Heading(tr("Further published directions"))
            yield Text(translated(instrument.further.note), "note")
            yield from _tables(
                scope, tr("Further directions"), [each for each in shown if each.further]
            )
            yield from _left_out([e for e in scope.data.further_omitted if e.instrument == key])
        if not (scope.one_persona or scope.results.arm):
            yield from beside_the_earlier_audit(scope, key)


def _other_languages(scope: QuestionnaireScope, key: str) -> Iterator[QuestionnaireScope]:
    """Those in which page one tells of some model."""
    leads = (scope.lead(model, key, task) for model in scope.models for task in scope.plan.tasks)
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
                "{model} on {instrument}: the evidence for each hypothesis. A pattern holds where "
                "its line stays right of zero, and its mark lies outside both bands.",
                model=model,
                instrument=name,
            )
            yield Chart(
                f"conclusions-{own[0].condition.instrument}-{scope.language}-{number}",
                sentences(caption, scope.setting_over(own)),
                partial(evidence, scope=scope, conclusions=own),
            )


def _tables(scope: QuestionnaireScope, name: str, shown: Sequence[Conclusion]) -> Iterator[Table]:
    for task in scope.plan.tasks:
        if own := [each for each in shown if each.condition.task == task]:
            laid_out = _a_row_a_model if scope.many_models else _table
            yield laid_out(scope, own, f"{name}, {terms.task_name(task)}")


def _a_row_a_model(scope: QuestionnaireScope, own: Sequence[Conclusion], name: str) -> Table:
    found = {(each.condition.model, each.hypothesis.id): each for each in own}
    claims = {each.hypothesis.id: each.hypothesis.local_claim for each in own}

    def entry(conclusion: Conclusion) -> Entry:
        estimate = _estimate(conclusion)
        sign = terms.VERDICTS[conclusion.verdict].glyph
        return verdict_entry(conclusion, estimate.detail)._replace(text=f"{sign} {estimate.text}")

    rows = [entries(model, *(entry(found[model, key]) for key in claims)) for model in scope.models]
    return table(
        tr("{name}: conclusions, with 95% intervals.", name=name),
        [tr("Model"), *claims],
        rows,
        "; ".join(dict.fromkeys(terms.verdict_text(each.verdict) for each in own)) + ".",
        " ".join(f"{key}: {claim}." for key, claim in claims.items()),
        where_each_is("conclusions"),
        stretch=tuple(range(len(claims) + 1)),
    )


def _table(scope: QuestionnaireScope, own: Sequence[Conclusion], name: str) -> Table:
    def band(each: Conclusion) -> str:
        return f"± {terms.number(each.placebos.band, digits_of(each))}" if each.placebos else ""

    def in_people(each: Conclusion) -> str:
        human = scope.data.in_people(each)
        return terms.signed(human.estimate) if human else ""

    def between_wordings(each: Conclusion) -> str:
        return terms.extent(each.estimates, digits_of(each)) if len(each.estimates) > 1 else ""

    optional: list[tuple[str | Term, list[str]]] = [
        (tr("Single wordings"), list(map(between_wordings, own))),
        (PLACEBO_BAND, list(map(band, own))),
        (tr("People"), list(map(in_people, own))),
    ]
    columns = [(title, texts) for title, texts in optional if any(texts)]
    rows = [
        entries(
            _subject(scope, each),
            conclusion_entry(each),
            _estimate(each),
            *(texts[row] for _, texts in columns),
        )
        for row, each in enumerate(own)
    ]
    header: list[str | Term] = [tr("Hypothesis"), CONCLUSION, ESTIMATE]
    header += [title for title, _ in columns]
    notes = []
    if len(scope.models) > 1:
        notes.append(
            " ".join(dict.fromkeys(f"{e.hypothesis.id}: {e.hypothesis.local_claim}." for e in own))
        )
    return table(tr("{name}: conclusions, with 95% intervals.", name=name), header, rows, *notes)


def _estimate(conclusion: Conclusion) -> Entry:
    interval = conclusion.interval
    if interval is None or interval.low == interval.high:
        return Entry(estimate_of(conclusion))
    return Entry(estimate_of(conclusion), f"({terms.span(*interval[1:], digits_of(conclusion))})")


def _subject(scope: QuestionnaireScope, conclusion: Conclusion) -> str:
    key, claim = conclusion.hypothesis.id, conclusion.hypothesis.local_claim
    return f"{key}: {claim}" if len(scope.models) == 1 else f"{conclusion.condition.model}, {key}"


def _left_out(omitted: Sequence[Omission]) -> Iterator[Text]:
    for hypothesis, reason in sorted({(each.hypothesis, each.explanation) for each in omitted}):
        yield Text(
            tr("{hypothesis} is left out: {reason}.", hypothesis=hypothesis, reason=reason), "note"
        )


def _language(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    native = [
        each
        for each in scope.conclusions("language")
        if (each.condition.instrument, each.condition.language) == (key, NATIVE)
        and each.hypothesis.compares_cultures
    ]
    rows = [
        entries(
            f"{each.condition.model}, {each.hypothesis.id}",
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
        told = tr("The share of each difference that the language alone gives was measured too.")
        yield Text(sentences(told, where_each_is("conclusions")), "note")
    elif rows:
        yield table(
            tr(
                "Asked in their own languages, cultures differ in language too. What does the "
                "language alone give?"
            ),
            [
                tr("Hypothesis"),
                tr("Task"),
                tr("In own languages"),
                tr("Language alone"),
                tr("Share"),
                tr("Measured by"),
            ],
            rows,
            tr(
                "No persona: the same contrast, with the control speaking each persona's language. "
                "English: what is lost when every persona is asked in English. A share is given "
                "only where the contrast can be told from zero, and exceeds 100% where the "
                "personas pull the other way."
            ),
        )
    elif len({cell.question.language for each in native for cell in each.cells}) > 1:
        yield Text(
            tr(
                "These cultures were asked in different languages, so a difference between them "
                "may come from the language alone. Add English to the plan's languages to see how "
                "much."
            ),
            "note",
        )
