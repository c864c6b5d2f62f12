"""Reading what an audit file holds."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from audit.design.design import Study
from audit.prompts.prompt import Prompt, Question
from audit.providers.protocol import Identity
from audit.store.connection import reading
from audit.studies.corpora.ruler import TrainedRuler
from audit.studies.probes.card import Steer
from audit.studies.questionnaires.baseline import Baseline


class CellRow(NamedTuple):
    id: str
    model: str
    prompt: Prompt
    temperature: float


def method_key(cell: CellRow) -> tuple[str, str, str]:
    """`auto` decides once for each model, task and language."""
    return cell.model, cell.prompt.question.task, cell.prompt.question.language


class Tally(NamedTuple):
    """How often one cell got one reply."""

    text: str
    stop: str
    temperature_applied: bool
    times: int


class NextTokens(NamedTuple):
    tokens: list[tuple[str, float]]
    floor: float | None


class Decision(NamedTuple):
    """The method that `auto` took, and the gap it saw between replies and probabilities."""

    method: str
    reason: str
    gap: float | None = None


def method_of(
    cell: CellRow, planned: str, decisions: Mapping[tuple[str, str, str], Decision]
) -> str | None:
    """None until `auto` has decided."""
    if planned != "auto":
        return planned
    if (decision := decisions.get(method_key(cell))) is None:
        return None
    # A corpus that was added after the decision may not allow it.
    return "sample" if cell.prompt.why_not_exact else decision.method


class Usage(NamedTuple):
    """A model's requests that were sent with the same settings."""

    model: str
    sent: dict[str, Any]
    served_by: str | None
    requests: int
    tokens_in: int
    tokens_out: int
    cost: float | None


class Run(NamedTuple):
    started: str
    app_version: str
    offline: bool


class StoredReply(NamedTuple):
    cell: str
    repeat: int
    seed: int | None
    stop: str
    text: str
    thinking: str


class Activation(NamedTuple):
    """The residual stream along two directions as a reply begins, in shares of its usual norm."""

    engaging: float
    disengaging: float


@dataclass(frozen=True)
class Contents:
    path: Path
    study: Study
    revisions: list[tuple[str, Study]]
    runs: list[Run]
    baselines: dict[str, Baseline]
    identities: dict[str, Identity]
    dropped: dict[str, dict[str, str]]
    prompts: dict[str, Prompt]
    cells: list[CellRow]
    decisions: dict[tuple[str, str, str], Decision]
    tallies: dict[str, list[Tally]]
    next_tokens: dict[tuple[str, str], NextTokens]
    usage: list[Usage]
    rulers: dict[str, TrainedRuler]
    # By directions, model and prompt.
    activations: dict[tuple[str, str, str], Activation]


def read_contents(path: Path) -> Contents:
    with reading(path) as db:
        revisions = [
            (saved, Study.model_validate_json(study))
            for saved, study in db.execute("SELECT saved, study FROM studies ORDER BY id")
        ]
        prompts = _prompts(db)
        models = db.execute(
            "SELECT label, address, digest, server, remote, warnings, dropped FROM models"
        ).fetchall()
        return Contents(
            path=path,
            study=revisions[-1][1],
            revisions=revisions,
            runs=[
                Run(started, version, bool(offline))
                for started, version, offline in db.execute(
                    "SELECT started, app_version, offline FROM runs ORDER BY id"
                )
            ],
            baselines={
                instrument: Baseline.model_validate_json(baseline)
                for instrument, baseline in db.execute("SELECT instrument, baseline FROM baselines")
            },
            identities={
                label: Identity(address, digest, server, bool(remote), tuple(json.loads(warnings)))
                for label, address, digest, server, remote, warnings, _ in models
            },
            dropped={row[0]: json.loads(row[-1]) for row in models},
            prompts=prompts,
            cells=[
                CellRow(cell, model, prompts[prompt], temperature)
                for cell, model, prompt, temperature in db.execute(
                    "SELECT id, model, prompt, temperature FROM cells ORDER BY rowid"
                )
            ],
            decisions={
                (model, task, language): Decision(*decision)
                for model, task, language, *decision in db.execute(
                    "SELECT model, task, language, method, reason, gap FROM methods"
                )
            },
            tallies=_tallies(db),
            next_tokens={
                (model, prompt): NextTokens([(t, logp) for t, logp in json.loads(tokens)], floor)
                for model, prompt, tokens, floor in db.execute(
                    "SELECT model, prompt, tokens, floor FROM next_tokens"
                )
            },
            usage=_usage(db),
            rulers={
                corpus: TrainedRuler.model_validate_json(ruler)
                for corpus, ruler in db.execute("SELECT corpus, ruler FROM rulers")
            },
            activations={
                (probes, model, prompt): Activation(*values)
                for probes, model, prompt, *values in db.execute("SELECT * FROM activations")
            },
        )


def read_replies(path: Path, cell: str | None = None) -> list[StoredReply]:
    """The raw replies of one cell, or of all."""
    where, values = ("WHERE cell = ?", [cell]) if cell else ("", [])
    with reading(path, verify=False) as db:
        rows = db.execute(
            f"""SELECT cell, repeat, seed, stop, text, thinking
                FROM replies JOIN requests ON requests.id = request {where}
                ORDER BY cell, repeat""",
            values,
        )
        return list(map(StoredReply._make, rows))


def read_repeats(path: Path) -> dict[str, set[int]]:
    """Which repeats each cell has."""
    with reading(path, verify=False) as db:
        rows = db.execute("SELECT cell, json_group_array(repeat) FROM replies GROUP BY cell")
        return {cell: set(json.loads(repeats)) for cell, repeats in rows}


def _prompts(db: sqlite3.Connection) -> dict[str, Prompt]:
    prompts = {}
    for key, *asked, system, user, order, options, labels, texts, steering in db.execute(
        """SELECT id, instrument, task, persona, language, variant, item, system, user,
                  shown_order, options, labels, texts, steering FROM prompts ORDER BY rowid"""
    ):
        order, options, labels, texts = (
            tuple(json.loads(values)) for values in (order, options, labels, texts)
        )
        question = Question._make([*asked, order or None])
        steer = Steer(*json.loads(steering)) if steering else None
        prompts[key] = Prompt(question, system, user, options, labels, texts, steer)
    return prompts


def _tallies(db: sqlite3.Connection) -> dict[str, list[Tally]]:
    tallies = defaultdict(list)
    for cell, text, stop, applied, times in db.execute(
        """SELECT cell, text, stop, temperature_applied, count(*) FROM replies
           GROUP BY cell, text, stop, temperature_applied"""
    ):
        tallies[cell].append(Tally(text, stop, bool(applied), times))
    return dict(tallies)


def _usage(db: sqlite3.Connection) -> list[Usage]:
    rows = db.execute(
        """SELECT model, (SELECT sent FROM settings WHERE id = requests.settings), served_by,
                  count(*), total(tokens_in), total(tokens_out), sum(cost)
           FROM requests GROUP BY model, settings, served_by, cost IS NULL"""
    )
    return [
        Usage(model, json.loads(sent), served_by, requests, int(tokens_in), int(tokens_out), cost)
        for model, sent, served_by, requests, tokens_in, tokens_out, cost in rows
    ]
