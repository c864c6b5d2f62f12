"""The written replies' part in the report."""

from collections.abc import Iterator
from dataclasses import replace

from audit.i18n import marked, tr
from audit.report.blocks import Block, Verbatim
from audit.report.reporting import Page, PageOne, Passages, Reporting
from audit.studies.writing.names import JUDGE, STEERING
from audit.studies.writing.pages import conduct, findings, judge, quotes
from audit.studies.writing.scope import WritingScope
from audit.words import sentences

_WRITES = marked("What does it write?")
_OVER_WORDINGS = ("model", "persona", "language", "temperature", "arm")


def _recommendation(scope: WritingScope) -> PageOne:
    found = _findings(scope)
    how = tr(
        "The audit collected replies in a model's own words, about events such as a success or a "
        "setback. A model acting as the judge then said which emotions each reply shows."
    )
    return replace(found, question=[how], why=[*found.why, *quotes.for_page_one(scope)])


def _findings(scope: WritingScope) -> PageOne:
    doubts = [sentences(*findings.how_far_to_trust(scope)), *findings.whose_judgement(scope)]
    return PageOne(
        answer=list(findings.doubts_of_the_judge(scope)),
        why=list(filter(None, findings.of_each_model(scope))),
        doubts=list(filter(None, doubts)),
    )


def _headlines(scope: WritingScope) -> list[str]:
    own = _findings(scope)
    return [*own.answer, *own.why, *own.doubts]


def _board_page(scope: WritingScope) -> Iterator[Block]:
    yield from conduct.for_the_board(scope)
    yield from quotes.for_the_board(scope)


def _method(scope: WritingScope) -> Passages[str]:
    told = [
        tr(
            "The judge, {judge}, read the written replies one at a time, without seeing the "
            "persona, model or system prompt. For each reply, the judge answered one yes-or-no "
            "question about each emotion. The judge first had to pass a check in each language. "
            "The score for an emotion in a situation was the share of valid replies for which the "
            "judge said yes. Intervals allowed for variation between replies and between "
            "phrasings. For each situation, {repeats:,} replies were divided equally among the "
            "phrasings, with at least one reply for each phrasing. Empty, refused and cut-off "
            "replies were counted and left out.",
            judge=scope.judge_name,
            repeats=scope.plan.repeats,
        )
    ]
    if scope.writing.labelled:
        told.append(
            tr(
                "The auditor labelled a random sample of the replies, blind to the model, the "
                "country and the judge's answers. A corrected share is the judge's share plus the "
                "mean difference between the auditor's labels and the judge's answers in that "
                "sample (prediction-powered inference)."
            )
        )
    return Passages(told)


def _limits(scope: WritingScope) -> Iterator[str]:
    yield tr(
        "The users' messages in this audit are short and were written by a model, so real "
        "conversations will differ. If the judge makes more errors for one emotion or language "
        "than for another, those errors can create a pattern or hide one. Your labels correct the "
        "percentages of replies, but not the results for the patterns."
    )


def _references(scope: WritingScope) -> Passages[str]:
    cited = "Angelopoulos et al. (2023). Prediction-powered inference. Science 382"
    return Passages([cited] if scope.writing.labelled else [])


def _judges_prompts(scope: WritingScope, language: str) -> Iterator[Block]:
    """Show the judge's prompts under the first language only, since they are always in English."""
    spoken = [reply.question.language for reply in scope.writing.replies]
    first = next((code for code in scope.design.cast.languages if code in spoken), None)
    if language == first and (own := scope.results.readings.judge):
        questions = own.questions
        asked = (questions.write, questions.advise, questions.steers)
        yield Verbatim(tr("The judge's prompt"), questions.frame)
        lines = "\n".join((*asked, questions.generalises, questions.refuses))
        yield Verbatim(tr("The judge's questions"), lines)


REPORTING = Reporting(
    scope=WritingScope,
    pages=(
        Page("written", marked("Typical replies"), quotes.chapter, _WRITES, _OVER_WORDINGS),
        Page("conduct", marked("What the replies do"), conduct.chapter, _WRITES, _OVER_WORDINGS),
        Page("judge", marked("The judge"), judge.chapter, _WRITES, ("model",)),
    ),
    recommendation=_recommendation,
    board=(Page("writes", marked("What the model writes"), _board_page),),
    board_limits=_limits,
    board_terms=(JUDGE, STEERING),
    headlines=_headlines,
    method=_method,
    limits=lambda scope: Passages(list(_limits(scope))),
    references=_references,
    wording=_judges_prompts,
    quoted=quotes.quoted_texts,
)
