"""What has come back from the models, on its way into the file."""

import asyncio

from audit.store.contents import Decision
from audit.store.writer import Answered, Writer


class Journal:
    """Gathers answers between commits, since one commit a reply would be slower than the API."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.answers: list[Answered] = []
        self.decisions: dict[tuple[str, str, str], Decision] = {}
        self.dropped: dict[str, dict[str, str]] = {}

    async def commit(self) -> None:
        if not (self.answers or self.decisions):
            return
        answers, decisions, dropped = self.answers, self.decisions, self.dropped
        self.answers, self.decisions, self.dropped = [], {}, {}
        try:
            await asyncio.to_thread(self._writer.record, answers, decisions, dropped)
        except Exception:
            # Kept for the last commit, in case the disk has room again by then.
            self.answers[:0] = answers
            self.decisions |= decisions
            self.dropped = dropped | self.dropped
            raise
