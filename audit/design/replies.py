"""Reading the replies to any prompt of one design."""

from collections.abc import Sequence
from functools import lru_cache

from audit.design.design import Design
from audit.prompts.prompt import Prompt
from audit.tasks.reading.grammar import Grammar
from audit.tasks.reading.outcome import Read, Reading
from audit.tasks.registry import task_of

_REMEMBERED = 50_000


class ReplyReader:
    def __init__(self, design: Design) -> None:
        self._subjects = design.subjects
        self._grammar = Grammar([language.reading for language in design.cast.languages.values()])
        self._readers: dict[tuple[object, ...], Read] = {}
        self._read = lru_cache(_REMEMBERED)(_read_by)

    def read(self, prompt: Prompt, reply: str, stop: str) -> Sequence[Reading]:
        """One reading for each of the prompt's questions."""
        instrument, task = prompt.question[:2]
        key = (instrument, task, prompt.options, prompt.labels, prompt.texts, prompt.items)
        if key not in self._readers:
            subject = self._subjects[instrument]
            self._readers[key] = task_of(prompt).reader(self._grammar, subject, prompt)
        return self._read(self._readers[key], reply, stop)


def _read_by(read: Read, reply: str, stop: str) -> Sequence[Reading]:
    return read(reply, stop)
