"""Choosing files, starting from the folder used last."""

import re
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from app.gui.context import Context
from app.gui.dialogs.messages import confirm

AUDIT, PLAN, MAPPING = "Audit (*.audit)", "Plan (*.toml)", "Mapping (*.toml)"
REPORT, WORKBOOK, REPLIES = "PDF report (*.pdf)", "Excel workbook (*.xlsx)", "Replies (*.csv)"
LABELS = "Calibrated labels (*.csv)"
FIGURES = ("PNG image (*.png)", "SVG drawing (*.svg)", "PDF figure (*.pdf)")
SURVEY_SUFFIXES = (".sav", ".zsav", ".dta", ".xlsx", ".xls", ".ods", ".csv", ".tsv", ".txt", ".zip")
TABLES = f"Table ({' '.join(f'*{suffix}' for suffix in SURVEY_SUFFIXES)})"


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:60] or "audit"


def to_open(parent: QWidget, context: Context, title: str, kind: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder(context)), kind)
    return _remembered(context, Path(name)) if name else None


def several_to_open(parent: QWidget, context: Context, title: str, kind: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder(context)), kind)
    return [_remembered(context, Path(name)) for name in names]


def to_save(parent: QWidget, context: Context, stem: str, *kinds: str) -> Path | None:
    """An audit file that exists is resumed, never replaced, so nothing needs confirming."""
    suffixes = {kind: kind[kind.index("*") + 1 : -1] for kind in kinds}
    resumable = kinds == (AUDIT,)
    name, kind = QFileDialog.getSaveFileName(
        parent,
        "Choose a new audit file, or one to resume" if resumable else "Save",
        str(_folder(context) / f"{stem}{suffixes[kinds[0]]}"),
        ";;".join(kinds),
        options=QFileDialog.Option.DontConfirmOverwrite if resumable else QFileDialog.Option(0),
    )
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in suffixes.values():
        path = Path(name + suffixes.get(kind, suffixes[kinds[0]]))
        if path.exists() and not resumable and not confirm(parent, f"Replace {path}?", "Replace"):
            return None
    return _remembered(context, path)


def _folder(context: Context) -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder = Path(context.preferences.get("folder", documents))
    return folder if folder.is_dir() else Path.home()


def _remembered(context: Context, path: Path) -> Path:
    context.preferences.set("folder", str(path.resolve().parent))
    return path.resolve()
