"""Reading one reply that rates several items, each after its name."""

import re
from collections.abc import Sequence

from audit.prompts.prompt import Prompt
from audit.tasks.reading.cleaning import spoken
from audit.tasks.reading.grammar import Grammar, any_of, lowered, normalised
from audit.tasks.reading.options import Reader
from audit.tasks.reading.outcome import REFUSED, TRUNCATED, UNCLEAR, Read, Reading

_BARE = re.compile(r"[\[(]?(?:\d+[,;\s]*)+[\]).]*")


class SeveralReader:
    def __init__(self, grammar: Grammar, prompt: Prompt, names: Sequence[str]) -> None:
        self._grammar, self._names = grammar, [lowered(normalised(name)) for name in names]
        self._one = Reader(grammar, prompt.labels, prompt.texts, ordinal=True)
        # A name counts where a line or an entry begins, not where prose mentions it.
        self._heading = re.compile(
            rf"(?:^|[\n,;|])[ \d.)•|-]*({any_of(self._names)}) ?(?:[:=|-]|(?=\d))"
        )

    def read(self, reply: str, stop: str) -> tuple[Reading, ...]:
        if isinstance(text := spoken(reply, stop, one_answer=False), Reading):
            return (text,) * len(self._names)
        found = self._named(text, cut=stop == "length") or self._bare(text, cut=stop == "length")
        missing = TRUNCATED if stop == "length" else UNCLEAR
        if not found and self._grammar.refuses.search(lowered(text)):
            missing = REFUSED
        return tuple(found.get(name, missing) for name in self._names)

    def _named(self, text: str, cut: bool) -> dict[str, Reading]:
        headings = list(self._heading.finditer(lowered(text)))
        ends = [*(each.start() for each in headings[1:]), len(text)]
        found: dict[str, Reading] = {}
        for heading, end in zip(headings, ends, strict=False):
            line, more, _ = text[heading.end() : end].strip(" ,|\n").partition("\n")
            is_cut = cut and end == len(text) and not more
            reading = self._one.read(line.strip(" ,|"), "length" if is_cut else "stop")
            found[heading[1]] = reading if found.get(heading[1], reading) == reading else UNCLEAR
        return found

    def _bare(self, text: str, cut: bool) -> dict[str, Reading]:
        """Numbers alone are taken in order, but only if none is missing."""
        numbers = re.findall(r"\d+", text)
        if cut or len(numbers) != len(self._names) or not _BARE.fullmatch(text):
            return {}
        return dict(zip(self._names, map(self._one.read, numbers), strict=True))


def read_each(grammar: Grammar, prompt: Prompt, names: Sequence[str]) -> Read:
    return SeveralReader(grammar, prompt, names).read
