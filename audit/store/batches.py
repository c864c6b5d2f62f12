"""A batch of requests, as the file keeps it from before it is sent until its results are in."""

from typing import Any, NamedTuple

from audit.documents import Document

# Its `status` is one of these.
OPEN, CLOSED = "open", "closed"


class Line(NamedTuple):
    """`settings` is a place in its batch's list of them."""

    cell: str
    repeats: list[int]
    seed: int | None
    settings: int


class Lines(Document):
    settings: list[dict[str, Any]]
    lines: list[Line]


class Batch(NamedTuple):
    """Without a `service_id`, it may or may not have reached the service."""

    tag: str
    model: str
    created: str
    requests: Lines
    service_id: str | None = None
    status: str = OPEN

    def line_id(self, place: int) -> str:
        return f"{self.tag}-{place}"
