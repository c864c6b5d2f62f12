"""What a report is made of. Plain data: the window, the terminal and the PDF each lay it out."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?!\d+(?:[.,]\d+)?\s*\Z))")


class Link(NamedTuple):
    """The cells behind a number, or else the key of an `episode` to replay."""

    title: str
    cells: tuple[str, ...]
    episode: str = ""


class Hotspot(NamedTuple):
    """A clickable box, in shares of the image from its top left."""

    left: float
    top: float
    right: float
    bottom: float
    link: Link


class Rendered(NamedTuple):
    image: bytes
    hotspots: list[Hotspot]


class Entry(NamedTuple):
    """A table cell. `tone` is a verdict, and `marks` are the letters of its caveats.

    `also` holds further numbers by their headings, such as an interval. `scope.table` gives each a
    cell of its own.
    """

    text: str
    detail: str = ""
    tone: str = ""
    marks: str = ""
    link: Link | None = None
    also: Mapping[str, str] = {}


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    """A "label" titles the blocks after it. `action` names what the window offers beside it."""

    text: str
    tone: Literal["body", "label", "lead", "note", "warning"] = "body"
    action: Literal["import", "extend", "settle", "pair", "label", "translate"] | None = None


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Terms:
    """A block of (term, meaning) pairs."""

    items: list[tuple[str, str]]


@dataclass(frozen=True)
class Verbatim:
    title: str
    text: str
    language: str = "en"


@dataclass(frozen=True)
class Table:
    """Columns in `stretch` share the spare width, and wrap."""

    caption: str
    header: list[Entry]
    rows: list[list[Entry]]
    notes: list[str] = field(default_factory=list)
    stretch: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Chart:
    """A figure. `draw` takes a `Canvas`, left untyped so that matplotlib is not imported here."""

    key: str
    caption: str
    draw: Callable[[Any], None]


Block = Heading | Text | Bullets | Terms | Verbatim | Table | Chart


def entries(*cells: str | Entry) -> list[Entry]:
    return [Entry(cell) if isinstance(cell, str) else cell for cell in cells]


def defused(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{text}" if _FORMULA.match(text) else text


def undefused(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text
