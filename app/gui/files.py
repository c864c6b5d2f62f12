"""Choosing files, starting from the folder used last."""

import re
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from app.gui.context import Context
from app.gui.messages import confirm
from audit.i18n import marked, tr
from audit.tabular import JSON_LINES


class Kind(NamedTuple):
    """A kind of file. A new one takes the first suffix."""

    name: str
    suffixes: tuple[str, ...]

    @property
    def filter(self) -> str:
        patterns = " ".join(f"*{suffix}" for suffix in self.suffixes)
        return f"{tr(self.name)} ({patterns})"


AUDIT = Kind(marked("Audit"), (".audit",))
NEW_AUDIT = Kind(marked("New audit"), (".audit",))
PLAN = Kind(marked("Plan"), (".toml",))
AUDIT_OR_PLAN = Kind(marked("Audit or plan"), (".audit", ".toml"))
MAPPING = Kind(marked("Mapping"), (".toml",))
REPORT = Kind(marked("PDF report"), (".pdf",))
WORKBOOK = Kind(marked("Excel workbook"), (".xlsx",))
REPLIES = Kind(marked("Replies"), (".csv",))
MANUSCRIPT = Kind(marked("Word document"), (".docx",))
FIGURES = {
    "pdf": Kind(marked("PDF figure"), (".pdf",)),
    "svg": Kind(marked("SVG drawing"), (".svg",)),
    "png": Kind(marked("PNG image"), (".png",)),
}
TABLES = Kind(
    marked("Table"),
    (".sav", ".zsav", ".dta", ".xlsx", ".xls", ".ods", ".csv", ".tsv", ".txt", ".zip"),
)
TABLES_OR_LINES = Kind(marked("Table or JSON lines"), (*TABLES.suffixes, *JSON_LINES))


def as_name(title: str) -> str:
    """The title's letters and digits, joined by hyphens. It is empty if the title has none."""
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:60]


def file_stem(title: str) -> str:
    return as_name(title) or "audit"


def to_open(parent: QWidget, context: Context, title: str, kind: Kind) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder(context)), kind.filter)
    return _remembered(context, Path(name)) if name else None


def several_to_open(parent: QWidget, context: Context, title: str, kind: Kind) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder(context)), kind.filter)
    return [_remembered(context, Path(name)) for name in names]


def to_folder(parent: QWidget, context: Context, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_folder(context)))
    return _remembered(context, Path(name)) if name else None


def to_save(parent: QWidget, context: Context, stem: str, *kinds: Kind) -> Path | None:
    """Ask where to save. An existing audit file is never replaced, so it needs no confirming."""
    suffixes = {kind.filter: kind.suffixes[0] for kind in kinds}
    usual = kinds[0].suffixes[0]
    resumable, is_kept = kinds == (AUDIT,), usual == ".audit"
    name, chosen = QFileDialog.getSaveFileName(
        parent,
        tr("Choose a new audit file, or one to resume") if resumable else tr("Save"),
        str(_folder(context) / f"{stem}{usual}"),
        ";;".join(suffixes),
        options=QFileDialog.Option.DontConfirmOverwrite if is_kept else QFileDialog.Option(0),
    )
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in suffixes.values():
        path = Path(name + suffixes.get(chosen, usual))
        question = tr("Replace {path}?", path=path)
        if path.exists() and not is_kept and not confirm(parent, question, tr("Replace")):
            return None
    return _remembered(context, path)


def _folder(context: Context) -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder = Path(context.preferences.get("folder", documents))
    return folder if folder.is_dir() else Path.home()


def _remembered(context: Context, path: Path) -> Path:
    context.preferences.set("folder", str(path.resolve().parent))
    return path.resolve()
