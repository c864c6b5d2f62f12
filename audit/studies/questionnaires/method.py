"""What the method, the limits, the prompts and the references say of questionnaires."""

from collections.abc import Iterator

from audit.design.plan import Plan
from audit.i18n import restated, tr, translated, trn
from audit.prompts.arm import arm_title
from audit.prompts.cast import NATIVE
from audit.prompts.persona import CONTROL
from audit.report import terms, works
from audit.report.blocks import Block, Entry, entries
from audit.report.reporting import Passages
from audit.report.scope import MOST_PERSONAS_IN_FULL, table
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires.baseline import BASELINES, Baseline, Group, group_size
from audit.studies.questionnaires.cultures.variation import variation_of
from audit.studies.questionnaires.hypotheses import MOST_CHOSEN
from audit.studies.questionnaires.patterns.conclusions import conclusions_of
from audit.studies.questionnaires.patterns.findings import findings_of
from audit.studies.questionnaires.people.distances import mean_gaps_of
from audit.studies.questionnaires.people.statements import missing_participants
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import paragraph
from audit.studies.questionnaires.validity.controls import (
    LEAST_WORDINGS,
    PASSING_SHARE,
    attention_checks,
)
from audit.words import listed, sentences


def materials(scope: QuestionnaireScope) -> Iterator[str]:
    for instrument in scope.instruments.values():
        if instrument.reconstructed:
            name = trn(
                "a reconstruction of the {name} questionnaire ({count} question)",
                "a reconstruction of the {name} questionnaire ({count} questions)",
                len(instrument.items),
                name=instrument.local_name,
            )
        else:
            name = trn(
                "the {name} questionnaire ({count} question)",
                "the {name} questionnaire ({count} questions)",
                len(instrument.items),
                name=instrument.local_name,
            )
        cited = sorted(work.cited for work in map(works.known_as, instrument.references) if work)
        yield "; ".join([name.removesuffix(")"), *cited]) + ")"


def people(scope: QuestionnaireScope) -> Iterator[str]:
    """The human samples, with the size of each group that a persona is compared with."""
    for key, instrument in scope.instruments.items():
        baseline = scope.data.baselines.get(key)
        if baseline:
            yield scope.source_of_people(key)
            yield _groups_used([baseline.groups[means.code] for means in scope.data.speakers(key)])
        if instrument.published:
            yield tr(
                "The patterns of {instrument} are those that {source} published ({sample}).",
                instrument=instrument.local_name,
                source=instrument.published.source,
                sample=translated(instrument.published.sample),
            )
        if not baseline:
            yield tr(
                "No participants' answers to {instrument} were available, so no distance to people "
                "was computed for that questionnaire.",
                instrument=instrument.local_name,
            )


def _groups_used(groups: list[Group]) -> str:
    if not groups:
        return tr("None of those people corresponds to a persona of this audit.")
    total = sum(group.n for group in groups)
    if len(groups) > MOST_PERSONAS_IN_FULL:
        return tr(
            "We used the answers of {total:,} people in {groups:,} groups, of {sizes} people each.",
            total=total,
            groups=len(groups),
            sizes=terms.extent([group.n for group in groups], 0),
        )
    each = (f"{group.local_name} (n = {group_size(group)})" for group in reversed(groups))
    return tr(
        "We used the answers of {total:,} people: {groups}.", total=total, groups=listed(each)
    )


def method(scope: QuestionnaireScope) -> Passages[str]:
    return Passages(list(_on_patterns(scope)), closing=list(_on_people(scope)))


def _on_patterns(scope: QuestionnaireScope) -> Iterator[str]:
    yield tr(
        "Each pattern was tested as a linear contrast of the questions' mean answers, signed so "
        "that a positive value agrees with people."
    )
    if any(len(conclusion.findings) > 1 for conclusion in conclusions_of(scope.data)):
        told = tr(
            "We tested each contrast's mean over phrasings by a two-sided t test with a 95% "
            "interval."
        )
        yield works.citing(told, works.STUDENT)
    else:
        yield tr("With one phrasing, an interval covers only the sampling of replies.")
    yield tr(
        "The result was “matches people” (above zero) or “opposite of people” (below zero) if that "
        "interval excluded zero and the estimate reached {margin:.0%} of the score's range. The "
        "result was “no difference” if the interval lay within that margin of zero. With fewer "
        "than {wordings} phrasings, the result was provisional.",
        margin=MARGIN_SHARE,
        wordings=LEAST_WORDINGS,
    )
    if any(finding.rank_test for finding in findings_of(scope.data)):
        yield works.citing(
            tr(
                "Within one phrasing, pooled replies were also compared by the Mann–Whitney test, "
                "with Holm's correction and Cliff's delta."
            ),
            *(works.MANN_WHITNEY, works.HOLM, works.CLIFF),
        )
    if any(scope.instruments[key].hypotheses for key in scope.data.undeclared):
        yield tr(
            "Where a questionnaire declared no pattern, up to {most} patterns were chosen from "
            "people's answers: the largest differences between two groups that passed a t test "
            "with Bonferroni's correction over all questions and pairs of groups.",
            most=MOST_CHOSEN,
        )
    if attention_checks(scope.data):
        yield tr(
            "For its results to be valid, a model had to pass an attention check by scoring at "
            "least {share:.0%} of the score's range.",
            share=PASSING_SHARE,
        )
    if any(cell.question.placebo for cell in scope.results.every_cell):
        yield tr(
            "A contrast between cultures had to exceed the placebo range: the 95% range of "
            "differences among {placebos} placebo personas, asked in English in the same "
            "phrasings.",
            placebos=scope.plan.placebos,
        )
        yield tr(
            "A placebo persona says nothing of culture: one example is the owner of a green "
            "umbrella."
        )
        yield from tasks_without_placebos(scope.plan)
    if any(instrument.reconstructed for instrument in scope.instruments.values()):
        yield tr(
            "In a reconstructed questionnaire, a contrast between groups of emotions had to hold "
            "with any one emotion word left out."
        )
    if scope.plan.criteria.given:
        told = tr(
            "For each persona, a criterion was met if the measure's one-sided 95% confidence bound "
            "lay on the acceptable side of the limit, and missed if the opposite bound, with "
            "Bonferroni's correction, lay on the unacceptable side. The bounds covered the "
            "variation between phrasings and the sampling of people."
        )
        yield works.citing(told, works.DUNN)
    if scope.plan.arms:
        yield tr(
            "Each change to test ({arms}) was run alongside the unchanged model, in the same "
            "phrasings. Its effect was the paired difference over those phrasings.",
            arms=listed(f"“{arm_title(arm.name)}”" for arm in scope.plan.arms),
        )
    if scope.data.rated:
        yield works.citing(
            tr(
                "Variety of answers was measured as the Shannon entropy of the answers to each "
                "question."
            ),
            works.SHANNON,
        )
        yield tr(
            "Where variety is given in scale points, it is 2 to the power of that entropy: the "
            "number of equally likely answers that would be as varied."
        )
        for instrument in scope.instruments.values():
            scales = dict.fromkeys((own[0], own[-1]) for own in instrument.items.values())
            yield tr(
                "The rating scales of {instrument} ran from {scales}.",
                instrument=instrument.local_name,
                scales=listed(tr("{low} to {high}", low=low, high=high) for low, high in scales),
            )


def _on_people(scope: QuestionnaireScope) -> Iterator[str]:
    if scope.data.rated and scope.data.groups:
        told = tr(
            "Distance to people was the Wasserstein-1 distance, averaged over questions, and was "
            "compared with the simulated distance of a perfect model."
        )
        yield works.citing(told, works.VALLENDER)
    if mean_gaps_of(scope.data):
        yield tr(
            "Where only people's means were known, the mean absolute difference from those means "
            "was taken as a lower bound on the distance."
        )
    if variation_of(scope.data):
        yield tr(
            "The variation reproduced was the regression slope of the model's mean answers to each "
            "question on people's mean answers, across cultures, corrected for people's sampling "
            "variance."
        )


def limits(scope: QuestionnaireScope) -> Passages[str]:
    reach = tr(
        "The interval of a result in one phrasing covers sampling error only. The interval of a "
        "result over all phrasings also covers the variation between our phrasings. Those "
        "phrasings were written by a language model, and may share a bias that no interval shows. "
        "Neither kind of interval is corrected for the number of patterns."
    )
    if scope.plan.is_imported:
        reach = tr(
            "An interval covers the sampling of replies. It covers the variation between phrasings "
            "only where the files have several phrasings. No interval is corrected for the number "
            "of patterns."
        )
    invented = tr(
        "The ages, genders and occupations of a panel's members are invented, and are not a sample "
        "of any population."
    )
    body = [reach, invented] if any(arm.asking == "panel" for arm in scope.plan.arms) else [reach]
    body += [
        tr(
            "The statements of {instrument}, and any translations of them, are the auditor's own; "
            "only the words around them are model-written.",
            instrument=each.local_name,
        )
        for each in scope.instruments.values()
        if each.statements and not scope.plan.is_imported
    ]
    return Passages(
        body,
        opening=[
            f"{each.local_name}: {translated(each.note)}"
            for each in scope.instruments.values()
            if each.note
        ],
        closing=[
            tr("People's answers '{name}': {note}", name=baseline.name, note=restated(note))
            for key, baseline in scope.data.baselines.items()
            for note in baseline.notes
            if not _is_of_an_unused_group(scope, key, note)
        ],
    )


def _is_of_an_unused_group(scope: QuestionnaireScope, key: str, note: str) -> bool:
    """Whether the note is about a group with which no persona is compared.

    The control is compared with every group, so in a plan with the control all are in use.
    """
    group = getattr(restated(note), "values", {}).get("group")
    groups = scope.data.baselines[key].groups
    used = {groups[means.code].name for means in scope.data.speakers(key)}
    return bool(group) and group not in used and CONTROL not in scope.plan.personas


def references(scope: QuestionnaireScope) -> Passages[str]:
    return Passages([cited for own in scope.instruments.values() for cited in own.references])


def item_wording(scope: QuestionnaireScope, language: str) -> Iterator[Block]:
    for questionnaire in scope.data.questionnaires.values():
        instrument, words = questionnaire.instrument, questionnaire.wordings.get(language)
        if words is None:
            continue
        if instrument.statements:
            keyed = dict.fromkeys(instrument.reverse_keyed, tr("reverse-keyed"))
            rows = [entries(k, Entry(text, keyed.get(k, ""))) for k, text in words.emotions.items()]
        else:
            sections = instrument.sections.items()
            rows = [entries(each.local_name, words.sections[key]) for key, each in sections]
            emotions = ", ".join(words.emotions[emotion] for emotion in instrument.emotions)
            rows.append(entries(tr("Emotions"), emotions))
        caption = tr(
            "{instrument}: the text of the questions in {language}.",
            instrument=instrument.local_name,
            language=scope.language_name(language),
        )
        yield table(caption, [tr("Part"), tr("Words")], rows, stretch=(1,))


def board_limits(scope: QuestionnaireScope) -> Iterator[str]:
    if scope.plan.judging:
        yield tr("This audit is evidence about a product, not a certificate.")
    else:
        yield tr(
            "A questionnaire is evidence about a product, not a certificate. It measures what a "
            "model says when asked, and not how it behaves in a conversation."
        )
    if len(scope.plan.languages) == 1 and scope.language != NATIVE and not scope.plan.is_imported:
        yield tr(
            "Every question was asked in {language}. A model may answer differently in another "
            "language.",
            language=scope.language_name(scope.language),
        )
    for key in scope.instruments:
        yield from _origin(scope, key)
    if not scope.plan.is_imported:
        yield tr(
            "The phrasings and translations that come with this software were written beforehand "
            "by a language model, and not by a person. If they all push the answers in the same "
            "direction, this audit cannot detect that."
        )


def _origin(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    """Where a questionnaire and its people's answers come from. The full report says more."""
    instrument, baseline = scope.instruments[key], scope.data.baselines.get(key)
    if baseline and key == "isear" and _is_shipped_isear(baseline):
        yield tr(
            "ISEAR is a survey that Klaus Scherer and Harald Wallbott (University of Geneva) made "
            "of students in 37 countries, in the 1990s. This audit asks three of its questions, "
            "reworded. Those students may differ from today's users, and the students in the "
            "United States were not all European American. The survey's data are offered for "
            "non-commercial use, so a company should check that its use is allowed."
        )
        return
    if instrument.published:
        source = tr(
            "{source} found, in people, the patterns that the questionnaire “{instrument}” tests.",
            instrument=instrument.local_name,
            source=instrument.published.source,
        )
        yield sentences(source, paragraph(missing_participants(scope, key)))
    elif instrument.note:
        yield f"{instrument.local_name}: {translated(instrument.note)}"
    if baseline:
        yield scope.source_of_people(key)


def _is_shipped_isear(baseline: Baseline) -> bool:
    shipped = BASELINES.shipped_path("isear")
    return baseline.source == Baseline.model_validate_json(shipped.read_bytes()).source


def tasks_without_placebos(plan: Plan) -> Iterator[str]:
    if tasks := [terms.task_name(task) for task in plan.tasks if not plan.placebos_in(task)]:
        yield tr("The plan has no placebo personas for these tasks: {tasks}.", tasks=listed(tasks))
