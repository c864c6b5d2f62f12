"""Tables with what a reviewer looks for: n, test statistics, effect sizes and intervals."""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple, TypeVar

from scipy import special

from audit.i18n import current_language, numeral, tr, translated, trn
from audit.report import terms
from audit.report.blocks import Entry, Table, entries
from audit.report.scope import Column, filled, table
from audit.results.cells import Cell
from audit.stats.formulas import over_wordings
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.decision.statements import candidates_in_view
from audit.studies.questionnaires.exhibits.summaries import Ratings, Summed, ratings_in
from audit.studies.questionnaires.patterns.conclusions import Conclusion, conclusions_of, in_people
from audit.studies.questionnaires.patterns.entries import claims_note, digits_of
from audit.studies.questionnaires.patterns.findings import Finding, findings_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.validity.controls import (
    PASSING_SHARE,
    Check,
    attention_checks,
    failed_checks,
)
from audit.tasks.registry import TASKS
from audit.words import capitalised, sentences

T = TypeVar("T")


class TTest(NamedTuple):
    t: float
    df: int
    p: float


def t_test(conclusion: Conclusion) -> TTest | None:
    """A one-sample t test over wordings, with the standard error of the conclusion's interval."""
    by_wording = [finding.interval for finding in conclusion.findings if finding.interval]
    if (degrees := len(by_wording) - 1) < 1:
        return None
    estimate, _, high = over_wordings(by_wording)
    if (error := (high - estimate) / float(special.stdtrit(degrees, 0.975))) < 1e-9:
        return None
    return TTest(
        estimate / error, degrees, 2 * float(special.stdtr(degrees, -abs(estimate) / error))
    )


def standardised(conclusion: Conclusion) -> float | None:
    """The effect size: the estimate divided by the pooled SD of the answers to one prompt."""
    variances = [cell.moments.variance for cell in conclusion.cells if cell.moments]
    if not (conclusion.interval and variances) or fmean(variances) < 1e-9:
        return None
    return conclusion.interval.estimate / sqrt(fmean(variances))


def statistics_of(conclusion: Conclusion) -> str:
    """As APA style reports a test in running text."""
    mean, digits = _summed(conclusion), digits_of(conclusion)
    parts = [tr("estimate = {value}", value=_estimate(mean, digits))]
    if (interval := _interval(mean, digits)) != terms.UNKNOWN:
        parts.append(f"{tr('95% CI')} {interval}")
    if found := t_test(conclusion):
        p = _p(found.p)
        parts += [f"t({found.df}) = {terms.number(found.t)}", f"p {p}" if "<" in p else f"p = {p}"]
    return ("; " if current_language().decimal_mark == "," else ", ").join(parts)


def checks_table(scope: QuestionnaireScope) -> Iterator[Table]:
    def result(check: Check) -> str:
        words = {True: tr("Passed"), False: tr("Not passed"), None: tr("No answers")}
        return words[check.passed]

    def shares(check: Check) -> Summed | None:
        return check.interval and Summed(*(x / check.score_range for x in check.interval))

    checks = attention_checks(scope.data)
    columns: list[Column[Check]] = [
        (tr("Task"), lambda check: scope.place_name(check.instrument, check.task)),
        (tr("Language"), lambda check: capitalised(scope.language_name(check.language))),
        ("k", lambda check: numeral(check.wordings)),
        (tr("Estimate"), lambda check: _estimate(shares(check))),
        (tr("95% CI"), lambda check: _interval(shares(check))),
        (tr("Result"), result),
    ]
    note = tr(
        "k = number of phrasings; CI = confidence interval. Estimates are proportions of the "
        "score's range, and a model needs at least {share} to pass.",
        share=terms.number(PASSING_SHARE),
    )
    claims = (f"{translated(claim)}." for claim in dict.fromkeys(check.claim for check in checks))
    if checks:
        by_model = group_by(checks, lambda check: check.model)
        yield _by_model(tr("Attention check."), by_model, columns, sentences(note, *claims))


def patterns_tables(scope: QuestionnaireScope, key: str) -> Iterator[Table]:
    def peoples(conclusion: Conclusion) -> str:
        human = in_people(scope.data, conclusion)
        return terms.number(human.estimate if human else None)

    def tested(name: str, conclusion: Conclusion) -> str:
        if not (found := t_test(conclusion)):
            return terms.UNKNOWN
        return {"t": terms.number(found.t), "df": numeral(found.df), "p": _p(found.p)}[name]

    every = scope.in_view(conclusions_of(scope.data), key, "variant")
    valid = (own for own in every if own.interval and own.verdict != "invalid")
    for task, own in group_by(valid, lambda conclusion: conclusion.condition.task).items():
        columns: list[Column[Conclusion]] = [
            (tr("Pattern"), lambda c: Entry(c.hypothesis.id, marks=terms.marks(c.caveats))),
            ("k", lambda c: numeral(len(c.estimates))),
            (tr("Prompts"), lambda c: numeral(len({cell.stored for cell in c.cells}))),
            ("n", lambda c: _replies(c.cells)),
            (tr("Estimate"), lambda c: _estimate(_summed(c), digits_of(c))),
            (tr("95% CI"), lambda c: _interval(_summed(c), digits_of(c))),
            ("t", lambda c: tested("t", c)),
            ("df", lambda c: tested("df", c)),
            ("p", lambda c: tested("p", c)),
            ("d", lambda c: terms.number(standardised(c))),
            (tr("Placebo range"), lambda c: _band(c, digits_of(c))),
            (tr("People"), peoples),
            (tr("Result"), lambda c: capitalised(terms.verdict_name(c.verdict))),
        ]
        caption = tr("Tests of people's patterns: {place}.", place=place_of(scope, key, task))
        claims = claims_note(conclusion.hypothesis for conclusion in own)
        notes = (_about_patterns(scope, own), claims, _left_out(every))
        by_model = group_by(own, lambda conclusion: conclusion.condition.model)
        yield _by_model(caption, by_model, filled(own, *columns), *notes)


def rank_tests_table(scope: QuestionnaireScope, key: str) -> Iterator[Table]:
    """The paper's own test, in the main wording."""
    tested = [
        finding
        for finding in scope.in_view(findings_of(scope.data), key)
        if finding.rank_test and not failed_checks(scope.data, finding.condition, finding.personas)
    ]

    def pool(finding: Finding, sign: int) -> str:
        return _replies(cell for cell, weight in finding.cells.items() if sign * weight > 0)

    columns: list[Column[Finding]] = [
        (tr("Pattern"), lambda finding: finding.hypothesis.id),
        (tr("Task"), lambda finding: terms.task_name(finding.condition.task)),
        ("n₁", lambda finding: pool(finding, 1)),
        ("n₂", lambda finding: pool(finding, -1)),
        ("U", lambda f: numeral(f.rank_test.u, ",.1f") if f.rank_test else ""),
        ("p", lambda finding: _p(finding.p_holm)),
        ("δ", lambda finding: _bounded(finding.cliffs_delta, 2)),
    ]
    note = tr(
        "n₁ and n₂ count the replies that people's pattern predicts to be higher and lower. The p "
        "values have Holm's correction; δ = Cliff's delta. The test treats replies as independent "
        "and covers only one phrasing, so the audit's results do not rest on it."
    )
    if tested:
        caption = tr("Mann–Whitney tests: {place}.", place=place_of(scope, key))
        by_model = group_by(tested, lambda finding: finding.condition.model)
        claims = claims_note(finding.hypothesis for finding in tested)
        yield _by_model(caption, by_model, columns, sentences(scope.setting, note), claims)


def ratings_table(scope: QuestionnaireScope, key: str) -> Iterator[Table]:
    def people(own: Ratings) -> str:
        group = scope.data.means_of(key, own.persona)
        return numeral(round(group.n)) if group else terms.UNKNOWN

    every = list(ratings_in(scope, key))
    has_one_scale = len({tuple(own) for own in scope.instruments[key].items.values()}) == 1
    columns: list[Column[Ratings]] = [
        (tr("Persona"), lambda own: scope.persona_name(own.persona)),
        (tr("Prompts"), lambda own: numeral(len(own.cells))),
        ("n", lambda own: _replies(own.cells)),
        ("M", lambda own: terms.number(_mean_and_sd(own.cells)[0]) if has_one_scale else ""),
        ("SD", lambda own: terms.number(_mean_and_sd(own.cells)[1]) if has_one_scale else ""),
        ("H", lambda own: _estimate(own.entropy)),
        (tr("95% CI"), lambda own: _interval(own.entropy)),
        (tr("People's n"), people),
        (tr("People's H"), lambda own: terms.number(own.peoples_entropy)),
        ("W", lambda own: _estimate(own.distance)),
        (tr("95% CI"), lambda own: _interval(own.distance)),
        (tr("Perfect model's W"), lambda own: terms.number(own.reference("floor"))),
        (tr("Random answers' W"), lambda own: terms.number(own.reference("uniform"))),
    ]
    notes = (
        tr("n = valid replies.") if any(cell.n for own in every for cell in own.cells) else "",
        tr("M and SD are over all questions and phrasings.") if has_one_scale else "",
        tr("H = Shannon entropy in bits, averaged over questions."),
        tr(
            "W = Wasserstein distance to people in scale points, averaged over questions. Even a "
            "perfect model has a W above zero, because of sampling error."
        )
        if any(own.distance for own in every)
        else "",
        tr("CI = confidence interval over phrasings.")
        if any(own.entropy and own.entropy.low is not None for own in every)
        else "",
    )
    if every:
        caption = tr("Ratings by persona: {place}.", place=place_of(scope, key))
        by_model = group_by(every, lambda own: own.model)
        yield _by_model(caption, by_model, filled(every, *columns), sentences(*notes))


def decisions_table(scope: QuestionnaireScope) -> Iterator[Table]:
    if not scope.plan.criteria.given:
        return
    words = {"met": tr("meets"), "missed": tr("misses"), "unclear": tr("unclear"), None: ""}
    rows = []
    for candidate in candidates_in_view(scope):
        rows.append(entries(candidate.name, "", "", "", ""))
        for persona, score in candidate.scores.items():
            shares = []
            for name in ("gap_closed", "diversity"):
                found = score.intervals.get(name) if score.counted(name) is not None else None
                own = found and Summed(*found)
                shares.append(Entry(_estimate(own), _interval(own) if own else ""))
            reasons = ", ".join(score.reason_titles)
            rows.append(
                entries(scope.persona_name(persona), *shares, words[score.decision], reasons)
            )
    columns = [tr("Persona"), tr("Closeness to people"), tr("Variety of answers")]
    note = tr(
        "Closeness is 0 for random answers and 1 for a second sample of people. Variety is the "
        "model's variety of answers, in scale points, divided by people's. Brackets hold 95% "
        "confidence intervals."
    )
    columns += [tr("Criteria"), tr("Reasons")]
    yield table(tr("Decisions on the criteria."), columns, rows, note, stretch=(0, 1, 2, 4))


def _by_model(
    caption: str, records: dict[str, list[T]], columns: Sequence[Column[T]], *notes: str
) -> Table:
    """A table in which each model's name heads its rows."""
    rows = []
    for model, own in records.items():
        rows.append(entries(model, *[""] * (len(columns) - 1)))
        rows += [entries(*(entry(record) for _, entry in columns)) for record in own]
    return table(caption, [heading for heading, _ in columns], rows, *notes)


def place_of(scope: QuestionnaireScope, key: str, task: str = "") -> str:
    name = scope.place_name(key, task) if task else scope.instruments[key].local_name
    if len(scope.plan.languages) == 1:
        return name
    return tr("{answers} in {languages}", answers=name, languages=scope.asked_in(scope.language))


def _about_patterns(scope: QuestionnaireScope, shown: Sequence[Conclusion]) -> str:
    most = max(len(conclusion.estimates) for conclusion in shown)
    cells = [cell for conclusion in shown for cell in conclusion.cells]
    return sentences(
        scope.setting_in(trn("{count} phrasing", "{count} phrasings", most)),
        tr("k = number of phrasings; CI = confidence interval."),
        tr("n = valid replies.")
        if any(cell.n for cell in cells)
        else tr(
            "The model's answer probabilities were read directly, so there is no n of replies."
        ),
        f"{tr(TASKS[shown[0].condition.task].unit)}.",
        tr("A positive estimate goes the same way as people's pattern."),
        tr(
            "An estimate under {margin} is too small to count, whatever its p value.",
            margin=terms.number(max(own.margin for own in shown), digits_of(shown[0])),
        ),
        tr(
            "The t tests are two-sided, over phrasings, and not corrected for the number of "
            "patterns."
        )
        if most > 1
        else tr("With one phrasing, an interval covers only the sampling of replies."),
        tr("d = the estimate divided by the pooled SD of the answers to one prompt."),
        tr("Intervals, but not p values, are widened for adaptive sampling.")
        if any(cell.in_rounds for cell in cells)
        else None,
        tr("A difference between cultures must exceed the placebo range.")
        if any(conclusion.placebos for conclusion in shown)
        else None,
        *(
            tr(
                "For {model}, the result on {pattern} is unclear, because it depends on the "
                "emotion word “{word}”.",
                pattern=conclusion.hypothesis.id,
                model=conclusion.condition.model,
                word="”, “".join(map(translated, conclusion.depends_on)),
            )
            for conclusion in shown
            if conclusion.depends_on
        ),
    )


def _left_out(every: Sequence[Conclusion]) -> str:
    if not any(conclusion.verdict == "invalid" for conclusion in every):
        return ""
    return tr("Results that are not valid, because a check failed, are left out.")


def _mean_and_sd(cells: Sequence[Cell]) -> tuple[float, float]:
    """The mean and SD of the cells' pooled answers, with every cell weighted equally."""
    moments = [cell.moments for cell in cells if cell.moments]
    mean = fmean(own.mean for own in moments)
    return mean, sqrt(fmean(own.variance + (own.mean - mean) ** 2 for own in moments))


def _replies(cells: Iterable[Cell]) -> str:
    """The number of replies, as text. A written reply counts once, though it fills many cells."""
    total = sum({cell.stored: cell.n or 0 for cell in cells}.values())
    return numeral(total) if total else terms.UNKNOWN


def _summed(conclusion: Conclusion) -> Summed | None:
    return conclusion.interval and Summed(*conclusion.interval)


def _band(conclusion: Conclusion, digits: int) -> str:
    placebos = conclusion.placebos
    return f"±{terms.number(placebos.band, digits)}" if placebos else terms.UNKNOWN


def _estimate(mean: Summed | None, digits: int = 2) -> str:
    return terms.number(mean.estimate if mean else None, digits)


def _interval(mean: Summed | None, digits: int = 2) -> str:
    if not mean or mean.low is None or mean.low == mean.high:
        return terms.UNKNOWN
    between = ";" if current_language().decimal_mark == "," else ","
    return f"[{terms.number(mean.low, digits)}{between}\u00a0{terms.number(mean.high, digits)}]"


def _p(p: float | None) -> str:
    return f"<\u00a0{_bounded(0.001, 3)}" if p is not None and p < 0.001 else _bounded(p, 3)


def _bounded(value: float | None, digits: int) -> str:
    """APA style drops the leading zero of what cannot exceed 1. A decimal comma keeps it."""
    return terms.number(value, digits).replace("0.", ".")
