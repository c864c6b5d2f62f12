import hashlib
from pathlib import Path

import pandas as pd
import pytest
from aiohttp import web
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWizard

import audit
from app.gui.dialogs.details import DetailsDialog
from app.gui.widgets.picture import Picture
from app.gui.widgets.table import ReportTable
from audit.studies.corpora.corpus import CORPORA
from audit.studies.corpora.importing.importer import DOWNLOADS, Download
from tests.support import corpora
from tests.support.window import agree


def test_from_the_preset_through_the_wizard_to_calibrated_labels(auditor, server, out, monkeypatch):
    corpora.labelled(40)
    server.plan(instruments=["labelled"], personas=["none"])
    server.says = lambda prompt: prompt.labels[corpora.number_of(prompt) % 4]
    CORPORA.path("labelled").unlink()
    table = Path("labelled.csv").read_bytes().replace(b"label", b"q1")
    offer = Download("Made up", server.url, {"a.csv": hashlib.sha256(table).hexdigest()})
    monkeypatch.setitem(DOWNLOADS, "made-up", offer)
    server.lookup_faults.append(lambda *_: web.Response(body=table))

    def import_it(wizard):
        onward = wizard.button(QWizard.WizardButton.NextButton)
        auditor.click(wizard.downloads.buttons["made-up"])
        auditor.wait(lambda: wizard.currentId() != wizard.startId())
        page = wizard.currentPage()
        auditor.wait(lambda: "needs 'text' and 'answers'" in auditor.reads(page))
        assert "No column is named" in auditor.reads(page) and not onward.isEnabled()
        page.answers.findItems("q1", Qt.MatchFlag.MatchExactly)[0].setCheckState(
            Qt.CheckState.Checked
        )
        auditor.wait(lambda: "40 texts, with 5 raters each" in auditor.reads(page))
        auditor.click(onward)
        auditor.click(wizard.button(QWizard.WizardButton.FinishButton))

    window = auditor.launch()
    auditor.dialogs.append(import_it)
    auditor.start_from("human-disagreement")
    design = window.design
    design.models.tick([audit.Plan(personas=["none"], models=[server.model()]).models[0]])
    plan = design.plan()
    assert (plan.instruments, plan.temperatures, plan.repeats) == (
        ["made-up"],
        [0, 0.3, 0.7, 1],
        10,
    )
    window.studies["corpora"].rows["made-up"][0].setValue(32)
    auditor.files.append(out)
    auditor.click(design.run_button)
    auditor.click(window.run.see_results)
    auditor.wait(lambda: window.results.overview and window.results.overview.complete)
    assert list(window.results.overview.pages)[:4] == ["board", "summary", "raters", "decision"]
    assert "does not notice which texts" in auditor.reads(auditor.turn_to("board"))
    assert "32 texts of 40" in auditor.reads(auditor.turn_to("raters"))
    table = auditor.turn_to("decision").findChild(ReportTable)
    table.setCurrentCell(0, 0)
    auditor.qtbot.keyClick(table, Qt.Key.Key_Return)
    details = window.findChild(DetailsDialog)
    auditor.settle(details.page)
    assert "“It was fuming" in auditor.reads(details)
    details.accept()
    auditor.files.append("labels.csv")
    window.studies["corpora"].export_labels()
    auditor.settle()
    assert len(pd.read_csv("labels.csv")) == 4 * 32 * 4 and not auditor.messages


def test_building_reading_and_steering_in_the_window(auditor, tiny_model):
    def build(dialog):
        dialog.name.setText("tiny")
        dialog.per_emotion.setValue(5)
        agree(dialog)

    def steer(dialog):
        dialog.strengths.setText("-0.1,0.1")
        assert list(dialog.parts) == ["personas"]
        dialog.parts["personas"].tick(["mexico"])
        agree(dialog)

    window = auditor.launch()
    models = [{"provider": "builtin", "name": tiny_model}, {"provider": "ollama", "name": "phi4"}]
    window.design.show_plan(audit.Plan(personas=["mexico", "japan"], method="exact", models=models))
    inside = window.studies["probes"].inside
    window.go_to(inside)
    auditor.settle(inside.page)
    assert inside.model.findText("phi4") == -1 and inside.build_button.isEnabled()
    assert "do not reveal their inner activity" in auditor.reads(inside)
    inside.model.setCurrentText(tiny_model)
    auditor.dialogs.append(build)
    auditor.click(inside.build_button)
    auditor.settle(inside.page)
    assert "▼ not validated" in auditor.reads(inside)
    for tab, words in ((1, "at each token"), (2, "2 | Bo | It broke")):
        inside.tabs.setCurrentIndex(tab)
        inside.text.setPlainText("Ann: Is it working?\nBo: It broke")
        auditor.click(inside.read_button)
        auditor.settle(inside.page)
        assert words in auditor.reads(inside.page) and inside.page.findChild(Picture).rendered
        assert "come from English texts" in auditor.reads(inside.page)

    window.go_to(window.design)
    auditor.dialogs.append(steer)
    auditor.click(window.studies["probes"].add_button)
    auditor.wait(window.design.run_button.isEnabled)
    assert window.design.size_note.text().startswith(f"{48 * (4 + 2 * 21):,} questions")
    assert not auditor.messages


@pytest.mark.parametrize("options", [{}, {"rated": {"trained": True, "encoder": "an/encoder"}}])
def test_the_design_keeps_a_plans_corpora_and_steering(auditor, server, options):
    corpora.rated(10)
    plan = audit.Plan(
        personas=["none"],
        instruments=["rated", "isear"],
        corpus=options,
        probes=["one"],
        steering=[{"probes": "two", "direction": "joy", "random": 30}],
        models=[server.model()],
    )
    design = auditor.launch().design
    design.show_plan(plan)
    assert design.plan() == plan
