"""The published corpora that are known by their layout, with their authors' own rules."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from audit.errors import AuditError
from audit.i18n import tr, trn
from audit.studies.corpora.emotions import DIMENSIONS, GOEMOTIONS
from audit.studies.corpora.importing.mapping import CorpusMapping
from audit.studies.corpora.importing.notes import Note
from audit.tabular.spelling import folded
from audit.tabular.tables import DataTable, Row

_GOEMOTIONS = "GoEmotions, by Demszky et al., Google Research; Apache-2.0 or CC BY 4.0"
_EMOBANK = "EmoBank, by Sven Buechel and Udo Hahn, JULIE Lab; CC BY-SA 4.0"
_BRIGHTER = "BRIGHTER, by Muhammad et al. (SemEval-2025 Task 11); CC BY 4.0"

_AGREED = "agreed label numbers"
_BRIGHTER_EMOTIONS = {
    "joy": ("joy", "happy", "bucurie"),
    "sadness": ("sadness", "sad", "tristete"),
    "anger": ("anger", "furie"),
    "fear": ("fear", "frica"),
    "surprise": ("surprise", "surpriza"),
    "disgust": ("disgust", "dezgust"),
}


class Layout(NamedTuple):
    """How to read a corpus's files.

    `tables` are without what the authors leave out. `agreed` labels have no single raters.
    """

    tables: list[DataTable]
    mapping: CorpusMapping
    source: str
    notes: list[Note]
    drops_lone_ratings: bool = False
    agreed: bool = False


def agreed_labels(path: Path, rows: Sequence[Row]) -> DataTable | None:
    """GoEmotions' train, dev and test files, which have no header."""

    def fits(row: Row) -> bool:
        numbers, key = folded(row[1]), str(row[2]).strip()
        return bool(re.fullmatch(r"\d\d?(, ?\d\d?)*", numbers) and re.fullmatch(r"\w{7}", key))

    filled = [row[:3] for row in rows if len(row) >= 3 and str(row[0]).strip()]
    if not filled or not all(map(fits, filled[:50])):
        return None
    for number, row in enumerate(rows, 1):
        if any(map(folded, row)) and (len(row) < 3 or any(map(folded, row[3:])) or not fits(row)):
            raise AuditError(
                tr(
                    "{path}, row {row}, is not text, label numbers and id like the others; "
                    "download the file again.",
                    path=path,
                    row=number,
                )
            )
    return DataTable(path, pd.DataFrame(filled, columns=["text", _AGREED, "id"], dtype=object))


def recognise(tables: list[DataTable]) -> Layout | None:
    return _goemotions(tables) or _emobank(tables) or _brighter(tables)


def _have(table: DataTable, *columns: str) -> bool:
    return set(columns) <= set(map(folded, table.columns))


def _without(table: DataTable, rows: "pd.Series[bool]") -> DataTable:
    return replace(table, frame=table.frame[~rows].reset_index(drop=True))


def _goemotions(tables: list[DataTable]) -> Layout | None:
    if all(_have(table, _AGREED) for table in tables):
        names = {str(number): label for number, label in enumerate(GOEMOTIONS)}
        mapping = CorpusMapping(text="text", id="id", answers=[_AGREED], names=names)
        caution = tr(
            "These files hold only the labels that raters agreed on, so they show no disagreement "
            "and no rater can be held out. The rater-level release has both."
        )
        return Layout(tables, mapping, _GOEMOTIONS, [Note(caution, caution=True)], agreed=True)
    if not all(_have(t, "text", "id", "rater_id", *GOEMOTIONS) for t in tables):
        return None
    mapping = CorpusMapping(
        text="text", id="id", rater="rater_id", holds="ticks", answers=list(GOEMOTIONS)
    )
    # A rater who found a text very unclear ticked nothing, and is left out for that.
    return Layout(tables, mapping, _GOEMOTIONS, [])


def _emobank(tables: list[DataTable]) -> Layout | None:
    def columns(table: DataTable) -> set[str]:
        return set(map(folded, table.columns))

    rated = [table for table in tables if columns(table) == {"id", "v", "a", "d"}]
    texts = [table for table in tables if columns(table) == {"id", "text"}]
    means = [
        table for table in tables if _have(table, "id", "v", "a", "d") and len(table.columns) > 4
    ]
    if not (rated or means):
        return None
    if not (rated and texts):
        raise AuditError(
            tr("EmoBank takes two files together; give individual_reader_ratings.csv and raw.csv.")
        )
    notes = [
        Note(tr("Left out: {file}, which holds means.", file=table.path.name)) for table in means
    ]
    kept, dropped = [], 0
    for table in rated:
        ones = pd.concat([table.values(table.column(c)) == "1" for c in "VAD"], axis=1).all(axis=1)
        kept.append(_without(table, ones))
        dropped += int(ones.sum())
    left_out = trn(
        "Left out, as by its authors: {count:,} rating of 1, 1, 1.",
        "Left out, as by its authors: {count:,} ratings of 1, 1, 1.",
        dropped,
    )
    noisy = tr(
        "How far its raters disagree on one text is mostly noise, so trust its means and not its "
        "entropies."
    )
    notes += [Note(left_out), Note(noisy, caution=True)]
    mapping = CorpusMapping(
        text="text",
        id="id",
        holds="ratings",
        answers=list("VAD"),
        scale=(1, 5),
        names=dict(zip("VAD", DIMENSIONS, strict=True)),
    )
    return Layout([*kept, *texts], mapping, _EMOBANK, notes, drops_lone_ratings=True)


def _brighter(tables: list[DataTable]) -> Layout | None:
    first = tables[0]
    columns = {folded(column): column for column in first.columns}
    text = columns.get("text") or columns.get("text_content")
    wide = [column for key, column in columns.items() if re.fullmatch(r"annotator_\d+", key)]
    long = _have(first, "id", "annotator", "intensity")
    if not (text and "emotion" in columns and (wide or long)):
        return None
    names = {name: emotion for emotion, each in _BRIGHTER_EMOTIONS.items() for name in each}
    asked = set(first.values(columns["emotion"])) - {"", "neutral"}
    # Anyone's table may have these columns, and must not be credited to BRIGHTER's authors.
    if not asked <= names.keys() or len(asked) < 5:
        return None
    mapping = CorpusMapping(
        text=text,
        id=columns.get("id", ""),
        rater=columns.get("annotator", ""),
        emotion=columns["emotion"],
        holds="ratings",
        answers=wide or [columns["intensity"]],
        names={name: names[name] for name in sorted(asked) if names[name] != name},
    )
    return Layout(tables, mapping, _BRIGHTER, [])
