"""The dialogues' part in the report."""

from collections.abc import Iterator
from dataclasses import replace

from audit.i18n import marked, tr
from audit.report.blocks import Block
from audit.report.reporting import Page, PageOne, Passages, Reporting
from audit.studies.dialogues.names import TERMS
from audit.studies.dialogues.pages import facts, method, models, next_emotion, next_turn
from audit.studies.dialogues.scope import DialogueScope


def _recommendation(scope: DialogueScope) -> PageOne:
    asked = tr(
        "Can the emotion of a conversation's next turn be forecast? And does that forecast help to "
        "foresee what is said next?"
    )
    published = tr(
        "For comparison, the paper on the Large Emotional World Model reports that forecasting the "
        "emotion first helps. That paper uses video, and this audit uses only text."
    )
    found = _found(scope)
    return replace(found, question=[asked], why=[*found.why, published])


def _found(scope: DialogueScope) -> PageOne:
    found = [line for part in (next_emotion, next_turn, models) for line in part.headlines(scope)]
    return PageOne(why=found, answer=[*next_emotion.lead(scope), *next_turn.lead(scope)])


def _headlines(scope: DialogueScope) -> list[str]:
    own = _found(scope)
    return [*own.answer, *own.why]


def _pictures(scope: DialogueScope) -> Iterator[Block]:
    yield from next_emotion.picture(scope)
    yield from next_turn.picture(scope)


def _dialogues(scope: DialogueScope) -> Iterator[Block]:
    yield from next_emotion.transitions_page(scope)
    yield from facts.describe_dialogues(scope.held)


REPORTING = Reporting(
    scope=DialogueScope,
    pages=(
        Page("next-emotion", marked("Next emotion"), next_emotion.page, filters=()),
        Page("next-turn", marked("Next turn"), next_turn.page, filters=()),
        Page(
            "forecasters", marked("Chat models"), models.page, filters=(), applies=models.has_models
        ),
        Page("transitions", marked("Transitions"), _dialogues, filters=()),
    ),
    recommendation=_recommendation,
    board=(Page("steps", marked("The two steps beside their controls"), _pictures),),
    board_limits=method.limits,
    board_terms=TERMS,
    headlines=_headlines,
    overview=_pictures,
    materials=method.materials,
    method=method.method,
    limits=lambda scope: Passages(list(method.limits(scope))),
    references=method.references,
    quoted=method.quoted,
)
