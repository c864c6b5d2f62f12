"""How many requests a server gets at once, and how long a failed one waits."""

import random
import time

from audit.errors import AuditError
from audit.i18n import tr, trn
from audit.providers.protocol import Transient
from audit.words import duration

MOST_ATTEMPTS = 9
FIRST_WAIT = 0.25
LONGEST_RETRY_AFTER = 600.0


class Pacer:
    """Halves the requests in flight when the server is crowded, and adds them back one by one."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._allowed = float(most)
        self._halved_at = 0.0
        self.successes = 0
        self.closed_until = 0.0
        self.reason = ""

    @property
    def limit(self) -> int:
        # The first request goes alone, and finds out what the server accepts.
        return int(self._allowed) if self.successes else 1

    def succeeded(self) -> None:
        self.successes += 1
        self._allowed = min(self._most, self._allowed + max(0.1, 1 / self._allowed))

    def failed(self, failure: Transient, attempts: int, sent_at: float) -> float:
        """When to ask again. Raises once that is no use."""
        if attempts >= MOST_ATTEMPTS:
            raise AuditError(
                trn(
                    "Asking failed {count} time in a row, as {reason}; check the server, then "
                    "resume.",
                    "Asking failed {count} times in a row, as {reason}; check the server, then "
                    "resume.",
                    attempts,
                    reason=failure,
                )
            )
        if failure.wait and failure.wait > LONGEST_RETRY_AFTER:
            raise AuditError(
                tr(
                    "{reason}, and asks for a wait of {time}; resume after that.",
                    reason=failure,
                    time=duration(min(failure.wait, 1e9)),
                )
            )
        now = time.monotonic()
        backoff = FIRST_WAIT * 2 ** (attempts - 1) * random.uniform(0.75, 1.25)
        retry_at = now + max(backoff, failure.wait or 0)
        self.reason = str(failure)
        if failure.wait:
            self.closed_until = max(self.closed_until, now + failure.wait)
        # Requests that were already in flight report the same crowding, which counts once.
        if failure.crowded and sent_at >= self._halved_at:
            self._allowed, self._halved_at = max(1.0, self._allowed / 2), now
        return retry_at
