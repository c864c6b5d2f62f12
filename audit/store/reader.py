"""Reading an audit file."""

import json
from collections import defaultdict
from pathlib import Path

from sqlite_utils import Database

from audit.providers.protocol import Identity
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
from audit.store.encoding import Shapes, design_from, prompt_from


def read_contents(path: Path, shapes: Shapes) -> Contents:
    with reading(path) as db:
        (latest,) = db.query("SELECT design FROM designs ORDER BY id DESC LIMIT 1")
        prompts = {
            row["id"]: prompt_from(row) for row in db.query("SELECT * FROM prompts ORDER BY rowid")
        }
        models = list(db.query("SELECT * FROM models"))
        return Contents(
            path=path,
            design=design_from(latest["design"], shapes),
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
            cells=[
                CellRow(row["id"], row["model"], prompts[row["prompt"]], row["temperature"])
                for row in db.query("SELECT * FROM cells ORDER BY rowid")
            ],
            choices=_choices(db),
            tallies=_tallies(db),
            next_tokens=_next_tokens(db),
            usage=_usage(db),
            products=_products(db),
        )


def read_replies(path: Path, cell: str | None = None) -> list[StoredReply]:
    """The raw replies of one cell, or of all."""
    where = "WHERE cell = :cell" if cell else ""
    with reading(path, verify=False) as db:
        rows = db.query(
            f"""SELECT cell, repeat, seed, stop, text, thinking
                FROM replies JOIN requests ON requests.id = request {where}
                ORDER BY cell, repeat""",
            {"cell": cell},
        )
        return [StoredReply(**row) for row in rows]


def read_repeats(path: Path) -> dict[str, set[int]]:
    """Which repeats each cell has."""
    with reading(path, verify=False) as db:
        rows = db.query("SELECT cell, json_group_array(repeat) AS has FROM replies GROUP BY cell")
        return {row["cell"]: set(json.loads(row["has"])) for row in rows}


def _choices(db: Database) -> dict[MethodKey, MethodChoice]:
    return {
        (row["model"], row["task"], row["language"]): MethodChoice(
            row["method"], row["reason"], row["gap"]
        )
        for row in db.query("SELECT * FROM methods")
    }


def _tallies(db: Database) -> dict[str, list[Tally]]:
    tallies = defaultdict(list)
    for row in db.query(
        """SELECT cell, text, stop, temperature_applied, count(*) AS times FROM replies
           GROUP BY cell, text, stop, temperature_applied"""
    ):
        applied = bool(row["temperature_applied"])
        tallies[row["cell"]].append(Tally(row["text"], row["stop"], applied, row["times"]))
    return dict(tallies)


def _next_tokens(db: Database) -> dict[tuple[str, str], NextTokens]:
    return {
        (row["model"], row["prompt"]): NextTokens(
            [(token, logp) for token, logp in json.loads(row["tokens"])], row["floor"]
        )
        for row in db.query("SELECT * FROM next_tokens")
    }


def _usage(db: Database) -> list[Usage]:
    rows = db.query(
        """SELECT model, served_by, count(*) AS requests, sum(cost) AS cost,
                  (SELECT sent FROM settings WHERE id = requests.settings) AS sent,
                  coalesce(sum(tokens_in), 0) AS tokens_in,
                  coalesce(sum(tokens_out), 0) AS tokens_out
           FROM requests GROUP BY model, settings, served_by, requests.cost IS NULL"""
    )
    return [Usage(**row | {"sent": json.loads(row["sent"])}) for row in rows]


def _products(db: Database) -> dict[str, dict[str, str]]:
    products: dict[str, dict[str, str]] = defaultdict(dict)
    for row in db.query("SELECT * FROM products ORDER BY rowid"):
        products[row["kind"]][row["key"]] = row["value"]
    return dict(products)
