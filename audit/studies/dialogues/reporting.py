"""The dialogues' part in the report."""

from collections.abc import Iterator

from audit.i18n import marked
from audit.report.blocks import Block
from audit.report.reporting import Page, Passages, Reporting
from audit.studies.dialogues.names import TERMS
from audit.studies.dialogues.pages import facts, method, models, next_emotion, next_turn, page_one
from audit.studies.dialogues.scope import DialogueScope


def _headlines(scope: DialogueScope) -> Iterator[str]:
    yield from next_emotion.lead(scope)
    yield from next_turn.lead(scope)
    for part in (next_emotion, next_turn, models):
        yield from part.headlines(scope)
    yield from models.unscored(scope)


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
    recommendation=page_one.page_one,
    board=(Page("steps", marked("The two steps beside their controls"), _pictures),),
    board_terms=TERMS,
    headlines=_headlines,
    overview=_pictures,
    materials=method.materials,
    method=method.method,
    limits=lambda scope: Passages(list(method.limits(scope))),
    references=method.references,
    quoted=method.quoted,
)
