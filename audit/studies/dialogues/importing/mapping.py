"""Which columns of a table of turns mean what."""

from pydantic import Field

from audit.documents import Document


class DialogueMapping(Document):
    """Without a `speaker`, two take turns. Without an `order`, the rows' own counts.

    `names` renames emotions. `negative` lists those that count so; unless given, their names tell.
    """

    dialogue: str = ""
    speaker: str = ""
    text: str = ""
    emotion: str = ""
    act: str = ""
    order: str = ""
    names: dict[str, str] = Field(default_factory=dict)
    negative: list[str] | None = None

    @property
    def columns(self) -> dict[str, str]:
        """Those that are named, by their role."""
        named = self.model_dump(exclude={"names", "negative"})
        return {role: column for role, column in named.items() if column}
