"""The audit file's only writer. Each method is one transaction."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from audit.design.design import Study
from audit.errors import AuditError
from audit.providers.protocol import Identity, Response
from audit.store.connection import connect, explained, is_blank, migrate
from audit.store.contents import Activation, CellRow, Contents, Decision, read_contents
from audit.studies.corpora.ruler import TrainedRuler
from audit.studies.questionnaires.baseline import Baseline
from audit.version import __version__
from audit.words import alternatives


class Answered(NamedTuple):
    """A response and what it answers: some repeats of a cell, or else a prompt's next tokens."""

    model: str
    prompt: str
    response: Response
    at: float
    cost: float | None
    cell: str | None = None
    repeats: Sequence[int] = ()


@contextmanager
def writing(path: Path) -> Iterator["Writer"]:
    """Hold the file's lock, which the system frees if this process dies."""
    lock_path = Path(f"{path.resolve()}.lock")
    lock = FileLock(lock_path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise AuditError(
            f"Another run is writing to {path}; stop it or let it finish, then try again."
        ) from None
    except OSError as error:
        raise AuditError(
            f"{path} cannot be written ({error.strerror}); choose another folder."
        ) from error
    writer = Writer(path)
    try:
        yield writer
    finally:
        writer.close()
        # Removed while still held, so that nobody locks a file that is about to vanish.
        with suppress(OSError):
            lock_path.unlink()
        lock.release()


def attach(path: Path, baseline: Baseline) -> None:
    with writing(path) as writer:
        stored, key = read_contents(path), baseline.instrument
        plan = stored.study.plan
        if key not in stored.study.instruments:
            raise AuditError(
                f"The baseline '{baseline.name}' answers '{key}', which {path} did not ask; "
                f"attach one for {alternatives(plan.instruments)}."
            )
        baseline.check_fits(key, stored.study.instruments[key])
        plan = plan.model_copy(update={"baselines": plan.baselines | {key: baseline.name}})
        study = stored.study.model_copy(update={"plan": plan})
        writer.save_study(study, stored.baselines | {key: baseline})


class Writer:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._run: int | None = None

    def existing(self) -> Contents | None:
        return None if is_blank(self.path) else read_contents(self.path)

    def begin_run(
        self,
        study: Study,
        cells: Sequence[CellRow],
        baselines: Mapping[str, Baseline],
        identities: Mapping[str, Identity],
    ) -> None:
        with self._transaction() as db:
            migrate(db)
            _save_study(db, study, baselines)
            self._run = db.execute(
                "INSERT INTO runs (started, app_version, offline) VALUES (?, ?, ?)",
                (_now(), __version__, study.plan.offline),
            ).lastrowid
            _save_cells(db, cells)
            for label, who in identities.items():
                db.execute(
                    """INSERT INTO models VALUES (?1, ?2, ?3, ?4, ?5, ?6, '{}')
                       ON CONFLICT DO UPDATE SET address = ?2, digest = ?3, server = ?4,
                                                 remote = max(remote, ?5), warnings = ?6""",
                    (label, who.address, who.digest, who.server, who.remote, _json(who.warnings)),
                )

    def save_study(self, study: Study, baselines: Mapping[str, Baseline]) -> None:
        with self._transaction() as db:
            migrate(db)
            _save_study(db, study, baselines)

    def record(
        self,
        answers: Iterable[Answered],
        decisions: Mapping[tuple[str, str, str], Decision],
        dropped: Mapping[str, Mapping[str, str]],
    ) -> None:
        with self._transaction() as db:
            for answer in answers:
                self._save_answer(db, answer)
            db.executemany(
                "INSERT INTO methods VALUES (?, ?, ?, ?, ?, ?)",
                [(*key, *decision) for key, decision in decisions.items()],
            )
            db.executemany(
                "UPDATE models SET dropped = json_patch(dropped, ?) WHERE label = ?",
                [(_json(parameters), label) for label, parameters in dropped.items()],
            )

    def save_ruler(self, corpus: str, ruler: TrainedRuler) -> None:
        with self._transaction() as db:
            db.execute("REPLACE INTO rulers VALUES (?, ?)", (corpus, ruler.model_dump_json()))

    def save_activations(self, found: Mapping[tuple[str, str, str], Activation]) -> None:
        with self._transaction() as db:
            db.executemany(
                "REPLACE INTO activations VALUES (?, ?, ?, ?, ?)",
                [(*key, *activation) for key, activation in found.items()],
            )

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _save_answer(self, db: sqlite3.Connection, answer: Answered) -> None:
        response, sent = answer.response, _json(answer.response.sent)
        db.execute("INSERT OR IGNORE INTO settings (sent) VALUES (?)", (sent,))
        request = db.execute(
            """INSERT INTO requests
               VALUES (NULL, ?, ?, ?, (SELECT id FROM settings WHERE sent = ?),
                       ?, ?, ?, ?, ?, ?)""",
            (
                *(self._run, answer.model, answer.prompt, sent, response.seed, answer.at),
                *(response.served_by, response.tokens_in, response.tokens_out, answer.cost),
            ),
        ).lastrowid
        if response.tokens is not None:
            db.execute(
                "INSERT INTO next_tokens VALUES (?, ?, ?, ?, ?)",
                (answer.model, answer.prompt, request, _json(response.tokens), response.floor),
            )
        applied = response.temperature_applied
        db.executemany(
            "INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (answer.cell, repeat, request, reply.stop, applied, reply.text, reply.thinking)
                for repeat, reply in zip(answer.repeats, response.replies, strict=True)
            ],
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self.path):
            db = self._connection = self._connection or connect(self.path, "rwc")
            db.execute("BEGIN IMMEDIATE")
            with db:
                yield db


def _save_study(db: sqlite3.Connection, study: Study, baselines: Mapping[str, Baseline]) -> None:
    text = study.model_dump_json()
    if db.execute("SELECT study FROM studies ORDER BY id DESC LIMIT 1").fetchone() != (text,):
        db.execute("INSERT INTO studies (saved, study) VALUES (?, ?)", (_now(), text))
    db.execute("DELETE FROM baselines")
    db.executemany(
        "INSERT INTO baselines VALUES (?, ?)",
        [(instrument, baseline.model_dump_json()) for instrument, baseline in baselines.items()],
    )


def _save_cells(db: sqlite3.Connection, cells: Sequence[CellRow]) -> None:
    """Lay out the study's cells. Only those of which nothing was asked yet can have changed."""
    db.execute("DELETE FROM cells WHERE id NOT IN (SELECT cell FROM replies)")
    db.execute("DELETE FROM prompts WHERE id NOT IN (SELECT prompt FROM requests)")
    for table, column in (("models", "label"), ("methods", "model")):
        db.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT model FROM requests)")
    db.executemany(
        "INSERT OR IGNORE INTO prompts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(p.id, *p.question[:-1], _json(p.question.order or ()), p.system, p.user),
                *map(_json, (p.options, p.labels, p.texts)),
                _json(p.steer) if p.steer else None,
            )
            for p in {cell.prompt.id: cell.prompt for cell in cells}.values()
        ],
    )
    db.executemany(
        "INSERT OR IGNORE INTO cells VALUES (?, ?, ?, ?)",
        [(cell.id, cell.model, cell.prompt.id, cell.temperature) for cell in cells],
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
