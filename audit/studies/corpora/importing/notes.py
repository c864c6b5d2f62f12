"""What an import has to tell about a corpus."""

from typing import NamedTuple


class Note(NamedTuple):
    """A caution changes how results may be read. Any other note only says what was left out."""

    text: str
    caution: bool = False
