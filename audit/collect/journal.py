"""What has come back from the models, on its way into the file."""

import asyncio

from audit.store.contents import Answered, MethodChoice, MethodKey
from audit.store.writer import Writer


class Journal:
    """Gathers answers between commits, since one commit a reply would be slower than the API."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.answers: list[Answered] = []
        self.choices: dict[MethodKey, MethodChoice] = {}
        self.dropped: dict[str, dict[str, str]] = {}

    async def commit(self) -> None:
        if not (self.answers or self.choices):
            return
        answers, choices, dropped = self.answers, self.choices, self.dropped
        self.answers, self.choices, self.dropped = [], {}, {}
        try:
            await asyncio.to_thread(self._writer.record, answers, choices, dropped)
        except Exception:
            # Kept for the last commit, in case the disk has room again by then.
            self.answers[:0] = answers
            self.choices |= choices
            self.dropped = dropped | self.dropped
            raise
