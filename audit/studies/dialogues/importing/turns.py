"""From a table's rows to dialogues."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from audit.errors import AuditError
from audit.i18n import StoredMessage, marked, tr
from audit.studies.dialogues.importing.mapping import DialogueMapping
from audit.studies.dialogues.importing.order import Places, by_dialogue, numbers_in, times_of
from audit.studies.dialogues.library import Turn
from audit.tabular.encodings import COLOUR_CODE
from audit.tabular.questions import Ambiguous, Settings, question, quoted
from audit.tabular.reading import SHEET_COLUMN
from audit.tabular.spelling import folded, number_in, words_of
from audit.tabular.tables import DataTable
from audit.words import listed, printable

_NEEDED = {
    "dialogue": marked("No column says which dialogue a turn belongs to; choose one."),
    "text": marked("No column holds the turns' text; choose one."),
    "emotion": marked(
        "No column holds the turns' emotions, which the forecaster learns from; label the turns, "
        "and choose that column."
    ),
}
_TAKING_TURNS = ("A", "B")
_NO_LABEL = ("?", "unlabeled", "unlabelled")
# People do repeat themselves, but never in this share of their turns.
_DOUBLED_SHARE = 0.1
# What holds several dialogues, whose ids may then start afresh.
_WHOLES = (
    "episode season show series film movie book chapter split part batch file "
    "episodio temporada pelicula filme capitulo"
)
# Rows of dialogues that go on at the same time alternate, and make shorter stretches than this.
_LEAST_STRETCH, _LEAST_BLOCK = 2, 3


class Keys(NamedTuple):
    """Each row's dialogue, the rows that named none, and the ids that several sheets have."""

    of_rows: list[str]
    filled: int
    in_several_sheets: int


def dialogue_keys(table: DataTable, mapping: DialogueMapping) -> Keys:
    columns = [table.column(name) for name in mapping.naming]
    parts = [table.mapped(column, lambda cell: _id_in(table, cell)) for column in columns]
    if any(part[0] is None for part in parts):
        raise AuditError(
            tr("The first turn of {path} names no dialogue; fill that in.", path=table.path)
        )
    keys = pd.Series(
        map("/".join, zip(*(part.ffill() for part in parts), strict=True)), dtype=object
    )
    shared = 0
    if SHEET_COLUMN in table.columns and SHEET_COLUMN not in columns:
        sheets = table.mapped(SHEET_COLUMN, str.strip)
        shared = int((sheets.groupby(keys).nunique() > 1).sum())
        keys = (sheets + "/" + keys).str.removeprefix("/")
    if mapping.same_id is None:
        _check_ids_are_not_reused(table, mapping, keys)
    named = _numbered_apart(keys) if mapping.same_id == "new-dialogue" else keys.tolist()
    return Keys(named, int(parts[-1].isna().sum()), shared)


def _id_in(table: DataTable, cell: str) -> str | None:
    """A dialogue's id, or None where merged cells left it empty.

    Its case is kept, since it counts in many help desks' ids.
    """
    text = printable(" ".join(unicodedata.normalize("NFKC", cell).split()))
    if re.fullmatch(r"\d[.,]\d{1,5}E\+\d+", text):
        raise AuditError(
            tr(
                "In {path}, a spreadsheet has rounded the dialogue's id to {id}, so dialogues "
                "cannot be told apart; export it again, with that column as text.",
                path=table.path,
                id=text,
            )
        )
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text) if folded(text) else None


def _numbered_apart(keys: "pd.Series[Any]") -> list[str]:
    seen, apart = Counter[str](), []
    for key, stretch in groupby(keys):
        seen[key] += 1
        apart += [key if seen[key] == 1 else f"{key} ({seen[key]})" for _ in stretch]
    return apart


def _check_ids_are_not_reused(
    table: DataTable, mapping: DialogueMapping, keys: "pd.Series[Any]"
) -> None:
    if _are_numbered_through(table, mapping, keys):
        return
    stretches = (keys != keys.shift()).cumsum()
    count, distinct = int(stretches.iloc[-1]), keys.nunique()
    comes_back = count > distinct and len(keys) >= _LEAST_STRETCH * count
    used = set(map(folded, (*mapping.naming, *mapping.columns.values())))
    wholes = []
    # In a header, what holds the dialogues usually comes before them.
    earlier = table.columns[: table.columns.index(table.column(mapping.naming[0]))]
    for column in (column for column in table.columns if folded(column) not in used):
        is_named_so = set(words_of(column).split()) - {"id", "no", "number"} <= set(_WHOLES.split())
        if is_named_so or column in earlier or comes_back:
            values = table.values(column).replace("", None).ffill()
            parts = int(((keys != keys.shift()) | (values != values.shift())).sum())
            in_blocks = (
                column in earlier and len(keys) >= _LEAST_BLOCK * parts and parts >= 1.5 * distinct
            )
            parts_ids = (values.groupby(keys).nunique() > 1).any()
            if parts_ids and (is_named_so or in_blocks or (comes_back and parts == count)):
                wholes.append(column)
    # With times, a few ids that come back are dialogues that went on later.
    if not (wholes or (comes_back and count >= (1.5 if mapping.order else 1.05) * distinct)):
        return
    choices: dict[str, Settings] = {}
    if wholes:
        together = [*wholes, *mapping.naming]
        text = tr(
            "No, a dialogue is named by {columns} together", columns=listed(map(quoted, together))
        )
        choices[text] = {"dialogue": together}
    if comes_back:
        choices[tr("No, a new dialogue starts wherever the id changes")] = {
            "same_id": "new-dialogue"
        }
    choices[tr("Yes, all rows with the same id are one dialogue")] = {"same_id": "one-dialogue"}
    text = tr(
        "The same id in {columns} is used in different parts of the file, as when each episode "
        "has a scene 1. Do all rows with the same id belong to one dialogue?",
        columns=listed(map(quoted, mapping.naming)),
    )
    raise Ambiguous(question(text, choices))


def _are_numbered_through(
    table: DataTable, mapping: DialogueMapping, keys: "pd.Series[Any]"
) -> bool:
    """Whether each dialogue's turns are numbered from the start, with no number repeated.

    Such turns belong to one dialogue wherever they stand in the file.
    """
    numbers = (
        numbers_in(table, table.column(mapping.order)) if mapping.order else [None] * len(keys)
    )
    dialogues = by_dialogue(keys, numbers)
    return bool(dialogues) and all(min(own) <= 1 and len(set(own)) == len(own) for own in dialogues)


class Row(NamedTuple):
    order: float | None
    speaker: str
    text: str
    emotion: str
    act: str


class Gathering:
    """Each file's dialogues are its own, whatever their ids. A name keeps its first spelling."""

    def __init__(self, mapping: DialogueMapping) -> None:
        for role, message in _NEEDED.items():
            if not (mapping.naming if role == "dialogue" else role in mapping.columns):
                raise AuditError(tr(message))
        self._mapping = mapping
        self._renamed = dict.fromkeys(_NO_LABEL, "")
        self._renamed |= {folded(old): new for old, new in mapping.names.items()}
        self._spellings: dict[tuple[str, str], str] = {}
        self._counts = Counter[str]()

    def dialogues_in(self, table: DataTable) -> dict[str, list[Turn]]:
        grouped: dict[str, list[Row]] = defaultdict(list)
        column = table.column(self._mapping.order) if self._mapping.order else None
        keys = dialogue_keys(table, self._mapping)
        self._counts.update(filled=keys.filled, shared=keys.in_several_sheets)
        times = times_of(table, self._mapping, keys.of_rows) if column else None
        orders = times or (numbers_in(table, column) if column else [None] * len(table.rows))
        for key, row in zip(keys.of_rows, self._rows(table, orders), strict=True):
            if row.text:
                grouped[key].append(row)
            else:
                self._counts["empty"] += 1
        ordered = self._undoubled({key: self._in_order(rows) for key, rows in grouped.items()})
        for key, rows in ordered.items():
            self._check(table, key, rows, may_tie=bool(times))
        return {key: _turns(rows) for key, rows in ordered.items()}

    def notes(self) -> Iterator[str]:
        if count := self._counts["empty"]:
            yield StoredMessage("textless-turns-left-out", count=count)
        if count := self._counts["filled"]:
            yield StoredMessage("dialogue-filled-in", count=count)
        if count := self._counts["doubled"]:
            yield StoredMessage("doubled-turns-left-out", count=count)
        if count := self._counts["sorted"]:
            yield StoredMessage("turns-reordered", count=count, column=self._mapping.order)
        if count := self._counts["shared"]:
            yield StoredMessage("ids-in-several-sheets", count=count)
        if not self._mapping.speaker:
            yield StoredMessage("speakers-alternate")

    def _rows(self, table: DataTable, orders: Places) -> Iterator[Row]:
        columns = {role: table.column(name) for role, name in self._mapping.columns.items()}
        table.load(columns.values())
        values = (table.mapped(column, _tidy).tolist() for column in columns.values())
        for order, *cells in zip(orders, *values, strict=True):
            own = dict(zip(columns, cells, strict=True))
            emotion = self._renamed.get(folded(own["emotion"]), own["emotion"])
            yield Row(
                order,
                self._spelt("speaker", own.get("speaker", "")),
                own["text"],
                self._spelt("emotion", emotion.lower()),
                self._spelt("act", own.get("act", "").lower()),
            )

    def _spelt(self, role: str, name: str) -> str:
        name = unicodedata.normalize("NFKC", name).removesuffix(".")
        key = folded(name)
        usual = key if number_in(key) is not None else name
        return key and self._spellings.setdefault((role, key), usual)

    def _in_order(self, rows: list[Row]) -> list[Row]:
        """Sort a dialogue's turns. Ties follow the file's direction, which may be newest first."""
        newest_first = (rows[0].order or 0) > (rows[-1].order or 0)
        ordered = sorted(rows[::-1] if newest_first else rows, key=lambda row: row.order or 0)
        self._counts["sorted"] += ordered != rows
        return ordered

    def _undoubled(self, dialogues: dict[str, list[Row]]) -> dict[str, list[Row]]:
        """Drop rows that repeat the row before, if many do: they are too easy to forecast."""
        single = {key: [row for row, _ in groupby(rows)] for key, rows in dialogues.items()}
        before, after = (sum(map(len, each.values())) for each in (dialogues, single))
        if before - after < _DOUBLED_SHARE * before:
            return dialogues
        self._counts["doubled"] += before - after
        return single

    def _check(self, table: DataTable, key: str, rows: list[Row], may_tie: bool) -> None:
        where = {"path": table.path, "dialogue": key, "column": self._mapping.order}
        numbered = len({row.order for row in rows} - {None}) == len(rows)
        if self._mapping.order and not (numbered or may_tie):
            raise AuditError(
                tr(
                    "In {path}, dialogue '{dialogue}' has turns with the same number in "
                    "'{column}', or with none; give each turn one row, and a number or a time.",
                    **where,
                )
            )
        if self._mapping.speaker and not all(row.speaker for row in rows):
            raise AuditError(
                tr("In {path}, dialogue '{dialogue}' has a turn with no speaker; add it.", **where)
            )


def _turns(rows: list[Row]) -> list[Turn]:
    return [
        Turn(
            speaker=row.speaker or _TAKING_TURNS[place % 2],
            text=row.text,
            emotion=row.emotion or None,
            act=row.act or None,
        )
        for place, row in enumerate(rows)
    ]


def _tidy(cell: str) -> str:
    # Some copies of MELD hold Windows's quotation marks and dashes as control characters.
    repaired = re.sub("[\x80-\x9f]", lambda c: bytes([ord(c[0])]).decode("cp1252", "ignore"), cell)
    plain = unicodedata.normalize("NFC", re.sub(COLOUR_CODE, "", repaired))
    return printable(" ".join(plain.split()))
