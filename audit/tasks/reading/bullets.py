"""The numbers of a numbered list, which are no answers."""

import re

from audit.tasks.reading.grammar import Grammar, LeadUp

MARKER = re.compile(r"[0-9][0-9]?(?:[.):](?!\d)| - |,(?=[^\d\s]))")

_STARTS_AN_ITEM = re.compile(r"(?:\A|\n|[.!?:;,] ?)\(?\Z")
_NUMBERED_ANSWER = re.compile(r" [0-9]\.?\Z")
_CLAUSE_ENDS = re.compile(r"\)? *(?:$|[\n.,;!])")
_HEADING = re.compile(r" ?[^\n.,:]{1,30}:")


def bullets_in(grammar: Grammar, text: str, cut: bool, names: re.Pattern[str]) -> set[int]:
    """Where each begins. `names` matches an option's own words, as in "1) Not at all"."""
    markers = [each for each in MARKER.finditer(text) if _marks_an_item(text, each, cut)]
    bullets: set[int] = set()
    for place, marker in enumerate(markers):
        following = markers[place + 1] if place + 1 < len(markers) else None
        if following and _number(following) == _number(marker) + 1:
            bullets.add(marker.start())
        elif not cut and LeadUp(grammar, text, marker.start()).names_an_answer:
            continue
        elif place and markers[place - 1].start() in bullets:
            if _number(marker) in (1, _number(markers[place - 1]) + 1):
                bullets.add(marker.start())
        elif _number(marker) == 1 and _opens_a_list(grammar, text, cut, marker, names):
            bullets.add(marker.start())
    return bullets


def _marks_an_item(text: str, marker: re.Match[str], cut: bool) -> bool:
    start, rest = marker.start(), text[marker.end() : marker.end() + 1]
    has_words = rest not in ("", "\n") or (cut and not rest and start > 0)
    return has_words and bool(_STARTS_AN_ITEM.search(text[max(0, start - 3) : start]))


def _number(marker: re.Match[str]) -> int:
    return int(marker[0].rstrip(".):,- "))


def _opens_a_list(
    grammar: Grammar, text: str, cut: bool, marker: re.Match[str], names: re.Pattern[str]
) -> bool:
    """A lone 1. In a reply that was cut off, the 2 may have been still to come."""
    start, end = marker.span()
    if name := names.match(text, end):
        listed = text[start - 1 : start] == "\n"
        return cut and (listed or not _CLAUSE_ENDS.match(text, name.end()))
    if start > 0 or _HEADING.match(text, end) or _NUMBERED_ANSWER.match(text, end):
        return True
    return cut and marker[0] in ("1.", "1)") and not grammar.oneself.match(text, end)
