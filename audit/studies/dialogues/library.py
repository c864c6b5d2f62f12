"""The user's imported dialogues, one JSON file a set."""

from pydantic import Field

from audit.documents import Document, Id, Sentence
from audit.i18n import marked
from audit.library import JsonLibrary

# Format 2 keeps a note as its id and values.
FORMAT = 2


class Turn(Document):
    """A turn without an `emotion` is read, but not forecast."""

    speaker: str
    text: str
    emotion: str | None = None
    act: str | None = None


class Dialogue(Document):
    id: str
    turns: list[Turn] = Field(min_length=2)


class DialogueSet(Document):
    """`emotions` go from the commonest. Unless they are `named`, two speakers take turns."""

    format: int = FORMAT
    name: Id
    source: str
    notes: list[Sentence]
    english: bool
    named: bool
    emotions: list[str]
    negative: list[str]
    acts: list[str]
    dialogues: list[Dialogue]


DIALOGUES = JsonLibrary(
    kind=DialogueSet,
    folder="dialogues",
    newest_format=FORMAT,
    unknown=marked("There are no dialogues '{name}'; {fix}"),
    none_yet=marked(
        "There are no dialogues '{name}'; import them with 'emotion-audit dialogues import'."
    ),
    exists=marked("There are dialogues '{name}' already; choose another name, or replace them."),
    replace_question=marked("Replace the dialogues '{name}'?"),
)
