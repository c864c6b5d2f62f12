"""What must hold on every screen."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6 import QtWidgets
from PySide6.QtGui import QAction

from app.gui.widgets.page import PageView
from app.gui.widgets.table import ReportTable
from audit.files import personal
from audit.studies.corpora.corpus import CORPORA
from audit.studies.questionnaires.baseline import BASELINES
from tests.support import corpora, help_seeking, planted
from tests.support.bracketing import (
    marked,
    outside_brackets,
    phrases_in,
    start_bracketing,
    start_bracketing_helper,
)
from tests.support.fit import misfits
from tests.support.real import ROOT
from tests.support.scripted import body
from tests.support.tour import Tour

SLOW_TO_IMPORT = {"pandas", "matplotlib", "torch", "openai", "ollama"}
# The app's name, commands, and examples of what is typed.
NEVER_TRANSLATED = (
    "Emotion Audit",
    "emotion-audit run ",
    " --out ",
    "a person from India",
    "-99; skip",
    'reasoning_effort = "none"',
    'X-Team = "safety"',
    "V=valence; 3=anger",
)
WRITTEN = ("tour.audit", "tour.pdf", "tour.xlsx", "tour.csv")


@pytest.fixture
def catalogue(monkeypatch):
    monkeypatch.setattr("app.gui.helper.processes.prepare_child", start_bracketing_helper)
    return start_bracketing()


@pytest.fixture
def url(server, plan_file, monkeypatch, no_ollama_installed):
    """The address of a server, in a folder with all that the tour needs."""
    plan_file(server.plan(repeats=2, languages=["en"], models=[server.model(provider="ollama")]))
    monkeypatch.setenv("OLLAMA_HOST", server.url)

    async def refuse(request, sent):
        return body({"error": "no such model"}, 404)(request, sent)

    server.rule = lambda request, sent: None if "messages" in sent else refuse(request, sent)
    planted.survey(people=10).rename(columns=str.lower).to_csv("study.csv", index=False)
    help_seeking.labelled("lab.sav")
    corpora.labelled(40)
    CORPORA.path("labelled").unlink()
    shutil.copytree(ROOT / "tests/released/format-2/home/probes", personal("probes"))
    return server.url


def assert_the_tour_did_its_work():
    assert all(Path(name).stat().st_size for name in WRITTEN)
    assert "study" in BASELINES.names() and "labelled" in CORPORA.names()


def test_the_windows_process_never_imports_the_slow_libraries(url):
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.tour", url],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert_the_tour_did_its_work()
    imported = set(json.loads(done.stdout))
    assert "PySide6" in imported and not imported & SLOW_TO_IMPORT


def test_the_first_paint_waits_for_no_numerical_library():
    code = "import sys, app.gui.application; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "PySide6" in imported and not {"numpy", "scipy"} & set(imported)


def test_in_another_language_it_works_and_none_of_its_own_words_is_left(url, catalogue, auditor):
    shown = set()
    Tour(auditor, url, lambda _, screen: shown.update(texts_on(screen))).drive()
    assert_the_tour_did_its_work()
    assert auditor.messages == ["⟦Attach these answers to the open audit too?⟧"]

    own = phrases_in(ROOT / "app/gui")
    assert (catalogue.asked & own) - marked() == set()
    left = {untranslated(text) for text in shown}
    assert left & own == set()
    assert {phrase for phrase in own if " " in phrase and any(phrase in t for t in left)} == set()


def test_no_screen_cuts_its_spanish_off(url, in_language, auditor):
    def look(name, screen):
        auditor.qtbot.wait(1)
        found.extend(f"{name}: {misfit}" for misfit in misfits(screen))

    found = []
    in_language("es")
    Tour(auditor, url, look).drive()
    assert_the_tour_did_its_work()
    assert found == []


def untranslated(text):
    text = outside_brackets(text)
    for fixed in NEVER_TRANSLATED:
        text = text.replace(fixed, "")
    return text


def texts_on(screen):
    """Hidden ones and those for screen readers too, but not the engine's reports."""
    pages = screen.findChildren(PageView)
    reports = [page for page in pages if page._page or page.findChild(ReportTable)]
    yield from (action.text() for action in screen.findChildren(QAction))
    for widget in (screen, *screen.findChildren(QtWidgets.QWidget)):
        in_report = any(page is not widget and page.isAncestorOf(widget) for page in reports)
        if not in_report or isinstance(widget, QtWidgets.QPushButton):
            yield from texts_of(widget)


def texts_of(widget):
    names = ("windowTitle", "accessibleName", "accessibleDescription", "toolTip", "title")
    names += ("placeholderText", "specialValueText", "description")
    yield from (widget.property(name) or "" for name in names)
    match widget:
        case QtWidgets.QLabel() | QtWidgets.QAbstractButton():
            yield widget.text()
        case QtWidgets.QTabBar():
            yield from map(widget.tabText, range(widget.count()))
        case QtWidgets.QComboBox():
            yield from map(widget.itemText, range(widget.count()))
        case QtWidgets.QStatusBar():
            yield widget.currentMessage()
        case QtWidgets.QListWidget():
            yield from (widget.item(row).text() for row in range(widget.count()))
        case QtWidgets.QHeaderView():
            model, side = widget.model(), widget.orientation()
            yield from (str(model.headerData(each, side)) for each in range(widget.count()))
