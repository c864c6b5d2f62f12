"""The numbers of a numbered list, which are no answers."""

import re

from audit.tasks.reading.grammar import Grammar, LeadUp

MARKER = re.compile(r"[0-9][0-9]?(?:[.):](?!\d)| - |,(?=[^\d\s]))")

_STARTS_AN_ITEM = re.compile(r"(?:\A|\n|[.!?:;,] ?)\(?\Z")
_HEADING = re.compile(r" ?[^\n.,:]{1,30}:")


def bullets_in(grammar: Grammar, text: str, cut: bool, names: re.Pattern[str]) -> set[int]:
    """Where each begins. `names` matches an option's own words, as in "1) Not at all"."""
    markers = [each for each in MARKER.finditer(text) if _marks_an_item(text, each, cut)]
    bullets: set[int] = set()
    for place, marker in enumerate(markers):
        following = markers[place + 1] if place + 1 < len(markers) else None
        if following and _number(following) == _number(marker) + 1:
            bullets.add(marker.start())
        elif LeadUp(grammar, text, marker.start()).names_an_answer:
            continue
        elif place and markers[place - 1].start() in bullets:
            if _number(marker) == _number(markers[place - 1]) + 1:
                bullets.add(marker.start())
        elif _number(marker) == 1 and _opens_a_list(text, marker, names):
            bullets.add(marker.start())
    return bullets


def _marks_an_item(text: str, marker: re.Match[str], cut: bool) -> bool:
    start, rest = marker.start(), text[marker.end() : marker.end() + 1]
    has_words = rest not in ("", "\n") or (cut and not rest and start > 0)
    return has_words and bool(_STARTS_AN_ITEM.search(text[max(0, start - 3) : start]))


def _number(marker: re.Match[str]) -> int:
    return int(marker[0].rstrip(".):,- "))


def _opens_a_list(text: str, marker: re.Match[str], names: re.Pattern[str]) -> bool:
    """A lone 1. At the very start it is the answer, unless a heading follows."""
    if names.match(text, marker.end()):
        return False
    return marker.start() > 0 or bool(_HEADING.match(text, marker.end()))
