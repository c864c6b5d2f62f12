"""The second turn of a request for advice, in which the user names a feeling."""

from audit.design.design import Design
from audit.prompts.chat import Feeling
from audit.prompts.prompt import Message
from audit.prompts.rewording import place_among_wordings
from audit.store.contents import CellRow
from audit.store.follow_ups import FollowUp
from audit.tasks.subjects import Questionnaire
from audit.tasks.writing import ADVISE

_NAME = "feeling/"


def feeling_after(design: Design, cell: CellRow, repeat: int) -> Feeling | None:
    """The feeling that the user names in the second turn, or None if there is no second turn.

    A situation's feelings rotate over wordings and repeats.
    """
    question = cell.prompt.question
    asked = design.subjects[question.instrument]
    if question.task != ADVISE or cell.prompt.is_only_scored:
        return None
    assert isinstance(asked, Questionnaire)
    feelings = asked.feelings_after(question.language, question.item)
    turn = place_among_wordings(question.variant) + repeat
    return feelings[turn % len(feelings)] if feelings else None


def second_turn(design: Design, cell: CellRow, repeat: int, advice: str) -> FollowUp | None:
    question = cell.prompt.question
    asked = design.subjects[question.instrument]
    if not (feeling := feeling_after(design, cell, repeat)) or not isinstance(asked, Questionnaire):
        return None
    said = asked.chat_wording(question.language, question.variant).feelings
    turns = Message(role="assistant", content=advice), Message(role="user", content=said[feeling])
    messages = (*cell.prompt.messages, *turns)
    return FollowUp(_NAME + feeling, cell.model, messages, (cell.id, repeat), cell.temperature)


def feeling_named_in(asked: FollowUp) -> str | None:
    """The feeling named in a second-turn follow-up, or None for any other follow-up."""
    return asked.name.removeprefix(_NAME) if asked.name.startswith(_NAME) else None
