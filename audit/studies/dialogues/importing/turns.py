"""From a table's rows to dialogues."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from audit.errors import AuditError
from audit.i18n import marked, tr, trn
from audit.studies.dialogues.importing.mapping import DialogueMapping
from audit.studies.dialogues.library import Turn
from audit.tabular.encodings import COLOUR_CODE
from audit.tabular.reading import SHEET_COLUMN
from audit.tabular.spelling import folded, number_in
from audit.tabular.tables import DataTable
from audit.words import printable

_NEEDED = {
    "dialogue": marked("No column says which dialogue a turn belongs to; choose one."),
    "text": marked("No column holds the turns' text; choose one."),
    "emotion": marked(
        "No column holds the turns' emotions, and a forecast is learnt from those; label the "
        "turns, and choose that column."
    ),
}
_TAKING_TURNS = ("A", "B")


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
            if role not in mapping.columns:
                raise AuditError(tr(message))
        self._mapping = mapping
        self._renamed = {folded(old): new for old, new in mapping.names.items()}
        self._spellings: dict[tuple[str, str], str] = {}
        self._counts = Counter[str]()

    def dialogues_in(self, table: DataTable) -> dict[str, list[Turn]]:
        grouped: dict[str, list[Row]] = defaultdict(list)
        for key, row in self._rows(table):
            if row.text:
                grouped[key].append(row)
            else:
                self._counts["empty"] += 1
        return {key: self._turns(table, key, rows) for key, rows in grouped.items()}

    def notes(self) -> Iterator[str]:
        if count := self._counts["empty"]:
            yield trn(
                "Left out: {count:,} turn without text.",
                "Left out: {count:,} turns without text.",
                count,
            )
        if count := self._counts["filled"]:
            yield trn(
                "{count:,} row names no dialogue, and was taken as part of the one above it.",
                "{count:,} rows name no dialogue, and were taken as part of the one above them.",
                count,
            )
        if not self._mapping.speaker:
            yield tr("No speakers are named, so two are taken to speak in turn.")

    def _rows(self, table: DataTable) -> Iterator[tuple[str, Row]]:
        columns = {role: table.column(name) for role, name in self._mapping.columns.items()}
        if SHEET_COLUMN in table.columns:
            columns["sheet"] = SHEET_COLUMN
        table.load(columns.values())
        values = (table.mapped(column, _tidy).tolist() for column in columns.values())
        key = ""
        for cells in zip(*values, strict=True):
            own = dict(zip(columns, cells, strict=True))
            if named := folded(own["dialogue"]):
                key = "/".join(filter(None, (own.get("sheet"), named)))
            elif key:  # as merged cells leave it
                self._counts["filled"] += 1
            else:
                raise AuditError(
                    tr("The first turn of {path} names no dialogue; fill that in.", path=table.path)
                )
            emotion = self._renamed.get(folded(own["emotion"]), own["emotion"])
            yield (
                key,
                Row(
                    number_in(folded(own.get("order"))),
                    self._spelt("speaker", own.get("speaker", "")),
                    own["text"],
                    self._spelt("emotion", emotion.lower()),
                    self._spelt("act", own.get("act", "").lower()),
                ),
            )

    def _spelt(self, role: str, name: str) -> str:
        name = unicodedata.normalize("NFKC", name).removesuffix(".")
        key = folded(name)
        usual = key if number_in(key) is not None else name
        return key and self._spellings.setdefault((role, key), usual)

    def _turns(self, table: DataTable, key: str, rows: list[Row]) -> list[Turn]:
        where = {"path": table.path, "dialogue": key}
        if self._mapping.order:
            if len({row.order for row in rows} - {None}) < len(rows):
                raise AuditError(
                    tr(
                        "In {path}, dialogue '{dialogue}' has turns with the same number or with "
                        "none; give each turn one row and its own number, or choose no order.",
                        **where,
                    )
                )
            rows = sorted(rows, key=lambda row: row.order or 0)
        if self._mapping.speaker and not all(row.speaker for row in rows):
            raise AuditError(
                tr("In {path}, dialogue '{dialogue}' has a turn with no speaker; add it.", **where)
            )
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
    mended = re.sub("[\x80-\x9f]", lambda c: bytes([ord(c[0])]).decode("cp1252", "ignore"), cell)
    plain = unicodedata.normalize("NFC", re.sub(COLOUR_CODE, "", mended))
    return printable(" ".join(plain.split()))
