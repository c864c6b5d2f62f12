"""The written replies, with what the judge found in them."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.judging.judge import ReplyKey, Topic
from audit.judging.readings import Judged, Readings, SecondAnswer
from audit.prompts.prompt import Question
from audit.store.contents import CellRow, Contents
from audit.store.reader import read_replies
from audit.tasks.reading.outcome import Outcome
from audit.tasks.writing import screened, written_text


class Written(NamedTuple):
    """One written reply, with the judge's reading of it.

    `judged` is None if the reply has no whole text, and `outcome` is None if it is unread.
    """

    cell: CellRow
    repeat: int
    text: str
    outcome: Outcome | None
    judged: Judged | None
    second: SecondAnswer | None

    @property
    def key(self) -> ReplyKey:
        return self.cell.id, self.repeat

    @property
    def question(self) -> Question:
        return self.cell.prompt.question

    @property
    def is_valid(self) -> bool:
        return self.outcome == "valid"

    @property
    def emotions(self) -> list[str]:
        """The emotions that the judge found in the reply, in the questionnaire's order."""
        topics = map(Topic.asked_by, self.cell.prompt.questions)
        return [t.emotion for t in topics if self.judged and self.judged.found.get(t)]


def written_replies(contents: Contents, readings: Readings) -> Iterator[Written]:
    """The personas' written replies, without those that only score a placebo or a steer."""
    asked = (cell for cell in contents.cells if cell.prompt.is_open)
    cells = {cell.id: cell for cell in asked if not cell.prompt.is_only_scored}
    first = {key: readings.of_cell(cell) for key, cell in cells.items()}
    second = {key: readings.second_answers(cell) for key, cell in cells.items()}
    for reply in read_replies(contents.path, cells) if cells else ():
        judged, then = first[reply.cell].get(reply.repeat), second[reply.cell].get(reply.repeat)
        outcome: Outcome | None = screened(reply.text, reply.stop).outcome
        if outcome == "valid":
            outcome = judged.outcome if judged else None
        text = written_text(reply.text)
        yield Written(cells[reply.cell], reply.repeat, text, outcome, judged, then)


def trusted_emotions(readings: Readings, reply: Written) -> list[str]:
    """The emotions asked about this reply on which the judge can be trusted."""
    asked = (own for own in reply.cell.prompt.questions if not readings.has_failed_on(own))
    return [Topic.asked_by(question).emotion for question in asked]
