"""Printing. Results go to standard output; progress and errors go to standard error."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import typer
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table as RichTable

from app.program import BAD_INPUT
from app.status import status
from audit import AuditError, Progress
from audit.report import Block, Bullets, Entry, Heading, Table, Text, outcome_counts
from audit.words import printable

_LOG_SECONDS = 10


def explaining(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def explained(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except AuditError as error:
            tell(str(error))
            raise typer.Exit(BAD_INPUT) from None

    return explained


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def say(*lines: object) -> None:
    print(printable("\n".join(map(str, lines))))


def telling() -> Callable[[str], None]:
    """For long work: its first message, and then one every second or so."""
    last = -math.inf

    def notify(message: str) -> None:
        nonlocal last
        if time.monotonic() - last > 1:
            last = time.monotonic()
            tell(message)

    return notify


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def print_blocks(blocks: Iterable[Block]) -> None:
    """A report page, without its figures."""
    width = None if sys.stdout.isatty() else 120
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    for block in blocks:
        match block:
            case Heading(text):
                console.print(f"\n{printable(text)}", style="bold")
            case Text(text):
                console.print(printable(text))
            case Bullets(items):
                console.print(*(f"- {printable(item)}" for item in items), sep="\n")
            case Table(caption, header, rows, notes):
                table = RichTable(*(printable(entry.text) for entry in header), box=box.SIMPLE_HEAD)
                for row in rows:
                    table.add_row(*map(_cell, row))
                footnotes = map(printable, filter(None, notes))
                console.print(f"\n{printable(caption)}", table, *footnotes, sep="\n")


def _cell(entry: Entry) -> str:
    parts = (entry.text, entry.detail, entry.marks and f"({entry.marks})")
    return printable(" ".join(filter(None, parts)))


@contextmanager
def showing_progress(live: bool = True) -> Iterator[Callable[[Progress], None]]:
    """Live bars on a terminal; elsewhere, or where they would hide a question, lines."""
    if not (live and sys.stderr.isatty()):
        last: dict[str, tuple[str, float]] = {}

        def log(progress: Progress) -> None:
            stage = _stage(progress)
            before, at = last.get(progress.model, ("queued", time.monotonic() - _LOG_SECONDS + 1))
            fresh = stage != before or time.monotonic() - at > _LOG_SECONDS
            if fresh and progress.state != "paused":
                tell(f"{progress.model}: {progress.fraction:.0%}. {_words(progress)}")
            last[progress.model] = (stage, time.monotonic() if fresh else at)

        yield log
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(20),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.fields[words]}", markup=False),
    )
    with bars.Progress(*columns, console=Console(stderr=True)) as display:
        tasks: dict[str, bars.TaskID] = {}

        def draw(progress: Progress) -> None:
            if progress.model not in tasks:
                tasks[progress.model] = display.add_task(
                    printable(progress.model), total=1, words=""
                )
            display.update(
                tasks[progress.model], completed=progress.fraction, words=_words(progress)
            )

        yield draw


def _stage(progress: Progress) -> str:
    """Installing and downloading both happen in the queue. Their figures follow a colon."""
    preparing = progress.state == "queued" and progress.message.partition(":")[0]
    return preparing or progress.state


def _words(progress: Progress) -> str:
    return printable("; ".join(filter(None, (status(progress), outcome_counts(progress.outcomes)))))
