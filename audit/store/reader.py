"""Reading an audit file."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from audit.design.design import Design
from audit.design.replies import SHORT_REPLY, ReplyReader
from audit.providers.protocol import Identity, Reply
from audit.store.batches import Batch, Lines
from audit.store.connection import reading
from audit.store.contents import (
    CellRow,
    Contents,
    MethodChoice,
    MethodKey,
    NextTokens,
    Run,
    StoredReply,
    Tally,
    Usage,
)
from audit.store.encoding import Shapes, design_from, method_key_from, prompt_from
from audit.tasks.reading.outcome import Reading

_REPLIES_A_PAGE = 10_000
# Short replies repeat, so SQLite counts them. Sorting long ones would only copy them.
_PAGE_OF_REPLIES = """
    SELECT cell, text, stop, temperature_applied, count(*) FROM replies
    WHERE rowid > :after AND rowid <= :last AND length(CAST(text AS BLOB)) <= :short
    GROUP BY cell, text, stop, temperature_applied
    UNION ALL
    SELECT cell, text, stop, temperature_applied, 1 FROM replies
    WHERE rowid > :after AND rowid <= :last AND length(CAST(text AS BLOB)) > :short"""


def read_contents(path: Path, shapes: Shapes) -> Contents:
    with reading(path) as db:
        (latest,) = db.query("SELECT design FROM designs ORDER BY id DESC LIMIT 1")
        prompts = {
            row["id"]: prompt_from(row) for row in db.query("SELECT * FROM prompts ORDER BY rowid")
        }
        models = list(db.query("SELECT * FROM models"))
        design = design_from(latest["design"], shapes)
        cells = [
            CellRow(row["id"], row["model"], prompts[row["prompt"]], row["temperature"])
            for row in db.query("SELECT * FROM cells ORDER BY rowid")
        ]
        return Contents(
            path=path,
            design=design,
            revised=[row["saved"] for row in db.query("SELECT saved FROM designs ORDER BY id")],
            runs=[
                Run(row["started"], row["app_version"], bool(row["offline"]))
                for row in db.query("SELECT * FROM runs ORDER BY id")
            ],
            identities={
                row["label"]: Identity(
                    row["address"],
                    row["digest"],
                    row["server"],
                    bool(row["remote"]),
                    tuple(json.loads(row["warnings"])),
                )
                for row in models
            },
            dropped={row["label"]: json.loads(row["dropped"]) for row in models},
            prompts=prompts,
            cells=cells,
            choices=_choices(db),
            next_tokens=_next_tokens(db),
            usage=_usage(db),
            given_up=_given_up(db),
            products=_products(db),
            batches=[_batch(row) for row in db.query("SELECT * FROM batches ORDER BY rowid")],
            tallies=_tallies(db, design, cells),  # last, since it ends the transaction
        )


def read_replies(path: Path, cells: Iterable[str]) -> Iterator[StoredReply]:
    """The raw replies of these cells. One cell's are held at a time, and a run is not held up."""
    with reading(path, verify=False) as db:
        db.conn.commit()
        for cell in cells:
            rows = db.execute(
                """SELECT cell, repeat, seed, stop, text, thinking
                   FROM replies JOIN requests ON requests.id = request
                   WHERE cell = :cell ORDER BY repeat""",
                {"cell": cell},
            )
            yield from map(StoredReply._make, rows.fetchall())


def read_repeats(path: Path) -> dict[str, set[int]]:
    """Which repeats each cell has."""
    with reading(path, verify=False) as db:
        rows = db.query("SELECT cell, json_group_array(repeat) AS has FROM replies GROUP BY cell")
        return {row["cell"]: set(json.loads(row["has"])) for row in rows}


def _batch(row: dict[str, Any]) -> Batch:
    return Batch(**row)._replace(requests=Lines.model_validate_json(row["requests"]))


def _choices(db: Database) -> dict[MethodKey, MethodChoice]:
    return {
        method_key_from(row): MethodChoice(row["method"], row["reason"], row["gap"])
        for row in db.query("SELECT * FROM methods")
    }


def _tallies(db: Database, design: Design, cells: Sequence[CellRow]) -> dict[str, list[Tally]]:
    """Each reply is read as it comes and then let go, so its length costs no memory."""
    reader = ReplyReader(design)
    readers = {cell.id: reader.for_prompt(cell.prompt) for cell in cells}
    (last,) = db.execute("SELECT coalesce(max(rowid), 0) FROM replies").fetchone()
    # Replies are only ever added, so those up to `last` can be read without holding up a run.
    db.conn.commit()
    counts: Counter[tuple[str, tuple[Reading, ...], int]] = Counter()
    for after in range(0, last, _REPLIES_A_PAGE):
        page = {"after": after, "last": min(last, after + _REPLIES_A_PAGE), "short": SHORT_REPLY}
        for cell, text, stop, applied, times in db.execute(_PAGE_OF_REPLIES, page):
            counts[cell, readers[cell](text, stop), applied] += times
    tallies = defaultdict(list)
    for (cell, readings, applied), times in counts.items():
        tallies[cell].append(Tally(readings, bool(applied), times))
    return dict(tallies)


def _next_tokens(db: Database) -> dict[tuple[str, str], NextTokens]:
    return {
        (row["model"], row["prompt"]): NextTokens(
            [(token, logp) for token, logp in json.loads(row["tokens"])],
            row["floor"],
            Reply(row["text"], row["stop"]) if row["stop"] else None,
        )
        for row in db.query("SELECT * FROM next_tokens")
    }


def _usage(db: Database) -> list[Usage]:
    rows = db.query(
        """SELECT model, served_by, host, count(*) AS requests, sum(NOT trial) AS kept,
                  sum(cost) AS cost,
                  (SELECT sent FROM settings WHERE id = requests.settings) AS sent,
                  coalesce(sum(tokens_in), 0) AS tokens_in,
                  coalesce(sum(tokens_out), 0) AS tokens_out
           FROM requests GROUP BY model, settings, served_by, host, requests.cost IS NULL"""
    )
    return [Usage(**row | {"sent": json.loads(row["sent"])}) for row in rows]


def _given_up(db: Database) -> dict[str, int]:
    rows = db.execute(
        """SELECT model, count(*) FROM requests WHERE id IN (
               SELECT request FROM replies WHERE stop = 'failed'
               UNION SELECT request FROM next_tokens WHERE stop = 'failed')
           GROUP BY model"""
    )
    return dict(rows.fetchall())


def _products(db: Database) -> dict[str, dict[str, str]]:
    products: dict[str, dict[str, str]] = defaultdict(dict)
    for row in db.query("SELECT * FROM products ORDER BY rowid"):
        products[row["kind"]][row["key"]] = row["value"]
    return dict(products)
