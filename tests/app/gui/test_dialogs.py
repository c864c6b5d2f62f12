import asyncio
import json
import os
import shutil
import signal

import pytest
from aiohttp import web
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWizard

import audit
from app.gui.dialogs.add_api import AddApiDialog
from app.gui.dialogs.pull import PullDialog
from app.gui.studies.dialogues.part import DIALOGUES
from app.gui.studies.questionnaires.part import answers_to
from app.gui.studies.questionnaires.personas import PersonaDialog
from app.gui.studies.questionnaires.wording import WordingDialog
from audit.files import personal
from audit.prompts.library import INSTRUMENTS, LANGUAGES, PERSONAS, wordings
from audit.studies.questionnaires.baseline import BASELINES
from tests.support import planted, real
from tests.support.window import agree
from tests.tabular.conftest import FILES


def finish(auditor, wizard, name):
    auditor.click(wizard.button(QWizard.WizardButton.NextButton))
    wizard.name.setText(name)
    auditor.click(wizard.button(QWizard.WizardButton.FinishButton))


def answer(auditor, page, question, choice):
    box = page.asking
    auditor.wait(lambda: box.isVisible() and question in box.text.text())
    assert not page.isComplete() and not box.use.isEnabled()
    if isinstance(choice, int):
        box.count.setValue(choice)
    elif choice.isupper():
        box.country.setCurrentIndex(box.country.findData(choice))
        box.country.activated.emit(box.country.currentIndex())
    else:
        next(option for option in box.choices.buttons() if choice in option.text()).click()
    auditor.click(box.use)


@pytest.fixture
def wizard_on(auditor):
    def opened(name, kind):
        window = auditor.launch()
        wizard = window.import_wizard(kind if kind == DIALOGUES else answers_to(kind), FILES / name)
        wizard.show()
        auditor.click(wizard.button(QWizard.WizardButton.NextButton))
        return wizard, wizard.currentPage()

    INSTRUMENTS.personal_path("help").parent.mkdir(parents=True)
    shutil.copy(FILES / "help.toml", INSTRUMENTS.personal_path("help"))
    return opened


@pytest.mark.parametrize(
    ("name", "kind", "answers", "shown"),
    [
        (
            "two-country-columns.csv",
            "isear",
            [("different countries", "residence"), ("'Other'", "Leave out")],
            "Chile | 8 | 1",
        ),
        ("redcap-events.csv", "isear", [("repeat a person", "baseline")], "Mexico | 6 | 1"),
        (
            "percent.csv",
            "help",
            [("about 100", "Percentages"), ("Mexico", 200), ("Japan", 33)],
            "Japan | 33 | 2",
        ),
        (
            "groups-la.csv",
            "help",
            [("'LA'", "MX"), ("'AS'", "JP"), ("'CA'", "Canada")],
            "Japan | 400",
        ),
        ("weight-thousands.csv", "help", [("'1,800'", "1800")], "Took the weights"),
        ("sheet-per-country.xlsx", "social-emotions", [("Which should", "together")], "together"),
        ("scenes-restart.csv", DIALOGUES, [("different parts", "together")], "52"),
    ],
)
def test_the_wizard_asks_with_choices(auditor, wizard_on, name, kind, answers, shown):
    wizard, page = wizard_on(name, kind)
    for question, choice in answers:
        answer(auditor, page, question, choice)
    auditor.wait(lambda: shown in auditor.reads(page.preview) and page.isComplete())
    assert not page.asking.isVisible()
    wizard.reject()


def test_the_wizard_corrects_a_guess_and_fills_in_an_open_audit(auditor, server, audited, out):
    people = planted.survey(people=10).replace({"Chile": "Site 3"})
    people.iloc[:, 2:] -= 1
    people.rename(columns={"self-good_pride": "Q7"}).to_csv("study.csv", index=False)
    audited(server.plan(method="exact"))
    window = auditor.launch()
    auditor.open(out)

    def work(wizard):
        auditor.files.extend(["study.csv", "kept.toml"])
        auditor.click(wizard.button(QWizard.WizardButton.NextButton))
        page = wizard.currentPage()
        auditor.wait(lambda: "Which country is 'Site 3'" in auditor.reads(page))
        assert "'Q7' may hold answers" in page.doubts.text() and not page.isComplete()
        page.groups.choose(2, "CL")
        page.items.choose(4, "Q7")
        answer(auditor, page, "not seem to use the scale", "Recode the values")
        auditor.wait(lambda: "Chile | 10 | 48" in auditor.reads(page))
        page._save()
        finish(auditor, wizard, "study")

    auditor.dialogs.append(work)
    auditor.answers.append("Attach")
    auditor.turn_to("distance").import_wanted.emit()
    auditor.wait(lambda: "Imported from study.csv" in auditor.reads(window.results.page))
    audit.import_humans("study.csv", "social-emotions", "again", "kept.toml")
    assert BASELINES.load("again").groups == BASELINES.load("study").groups
    assert window.design.plan().baselines == {"social-emotions": "study"}


def test_the_wizard_on_the_real_isear_file_gives_what_ships(auditor, isear_file):
    window = auditor.launch()
    wizard = window.import_wizard(answers_to("isear"), isear_file)
    wizard.show()
    auditor.click(wizard.button(QWizard.WizardButton.NextButton))
    auditor.wait(lambda: "Portugal | 88 | 19" in auditor.reads(wizard))
    said = auditor.reads(wizard)
    assert "5,514 values" in said and "Everyone in Portugal" in said
    finish(auditor, wizard, "mine")
    auditor.wait(lambda: wizard.saved)
    # The baseline that ships holds its real shuffles instead of their summary.
    mine = {
        k: g.model_copy(update={"shuffles": None}) for k, g in BASELINES.load("mine").groups.items()
    }
    assert mine == BASELINES.load("isear").groups


def test_an_api_is_tested_and_added_and_its_key_is_in_no_file(auditor, server, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    window = auditor.launch()
    dialog = AddApiDialog(window, window.context)
    dialog.show()
    dialog.url.setText(f"http://127.0.0.1:{real.free_port()}/v1")
    auditor.click(dialog.test_button)
    auditor.wait(lambda: "nothing answers" in dialog.problem.text())
    dialog.url.setText(f"{server.url}/v1")
    dialog.key.setText("sk-0123456789")
    auditor.click(dialog.test_button)
    auditor.wait(lambda: dialog.listed.count() == 1)
    agree(dialog)
    assert "Tick the models" in dialog.problem.text()
    dialog.listed.item(0).setCheckState(Qt.CheckState.Checked)
    agree(dialog)
    auditor.wait(lambda: dialog.models)
    (model,) = dialog.models
    assert server.headers[0]["Authorization"] == "Bearer sk-0123456789"
    assert "no keyring" in auditor.messages[0] and os.environ[model.key_env]
    assert "sk-0123" not in personal("window.ini").read_text() + model.model_dump_json()


def test_adding_a_listed_model_again_keeps_one_with_its_settings(auditor, server, plan_file):
    plan = server.plan(models=[server.model(think=True, label="mine")])
    window = auditor.launch()
    window.open(plan_file(plan))

    def add(dialog):
        dialog.url.setText(f"{server.url}/v1")
        dialog.name.setText("planted")
        agree(dialog)

    auditor.dialogs.append(add)
    window.design.models._add_api()
    assert window.design.plan() == plan and window.context.preferences.models() == plan.models


@pytest.mark.parametrize("ending", ["success", "broken off", "cancelled"])
def test_pulling_a_model(auditor, server, monkeypatch, ending):
    hung_up = []

    async def pull(request, sent):
        response = web.StreamResponse()
        await response.prepare(request)
        layers = [{"digest": name, "total": 4e6, "completed": 1e6} for name in "ab"]
        events = layers * (500 if ending == "cancelled" else 10) + [{"status": ending}]
        try:
            for event in events:
                await response.write(json.dumps(event).encode() + b"\n")
                await asyncio.sleep(0.02)
        except ConnectionError:
            hung_up.append(True)
        return response

    server.rule = pull
    window = auditor.launch()
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    dialog = PullDialog(window, window.context)
    dialog.show()
    dialog.name.setText("phi4")
    agree(dialog)
    auditor.wait(lambda: dialog.status.text() == "2 of 8 MB")
    if ending == "cancelled":
        dialog.reject()
    auditor.wait(lambda: ending != "cancelled" or hung_up)
    auditor.settle()
    assert bool(dialog.result()) == (ending == "success")
    assert ("was not downloaded" in dialog.problem.text()) == (ending == "broken off")


def test_a_silent_server_holds_up_nothing_else(auditor, server, monkeypatch):
    asked, hung_up = [], []

    async def say_nothing(request, sent):
        asked.append(sent)
        while request.transport:
            await asyncio.sleep(0.02)
        hung_up.append(True)
        return web.Response()

    server.rule = say_nothing
    window = auditor.launch()
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    dialog = PullDialog(window, window.context)
    dialog.name.setText("phi4")
    agree(dialog)
    auditor.wait(lambda: asked)
    window.open_example("example")
    auditor.wait(lambda: "failed the attention check" in auditor.reads(window.results.page))
    assert not hung_up
    window.close()
    auditor.wait(lambda: hung_up)


def test_an_installed_ollama_is_started(auditor, ollama, monkeypatch, tmp_path):
    program = tmp_path / "ollama"
    program.write_text(f'#!/bin/sh\necho $$ > ollama.pid\nexec "{ollama.program}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for name in ("OLLAMA_MODELS", "OLLAMA_NO_CLOUD", "HOME"):
        monkeypatch.setenv(name, ollama.environment[name])
    try:
        assert [model.name for model in auditor.launch().design.models.ticked()] == ["smol"]
    finally:
        os.killpg(int((tmp_path / "ollama.pid").read_text()), signal.SIGKILL)


def test_a_new_persona_is_linked_to_its_isear_group(auditor):
    dialog = PersonaDialog(auditor.launch())
    dialog.name.setText("Indian")
    dialog.country.setCurrentText("India (68 people in ISEAR)")
    agree(dialog)
    assert "native language" in dialog.problem.text()
    dialog.described["en"].setText("a person from India")
    assert "Japanese, Portuguese or Spanish" in dialog.lacking.text()
    agree(dialog)
    assert PERSONAS.load("indian").country == "IN"


def test_wording_is_checked_before_it_is_saved(auditor):
    dialog = WordingDialog(auditor.launch())
    dialog.language.setCurrentText("Spanish")
    template = dialog.questions.boxes["likert", "standard"]
    original = template.toPlainText()
    template.setPlainText(original.replace("{emotion}", "{emocion}"))
    agree(dialog)
    assert "{emocion} is not a placeholder" in dialog.problem.text()
    template.setPlainText(original)
    dialog.questions.boxes["emotions", "anger"].clear()
    agree(dialog)
    assert "lack the word for anger" in dialog.problem.text()
    dialog.questions.boxes["emotions", "anger"].setText("ira")
    agree(dialog)
    assert wordings("social-emotions").load("es").emotions["anger"] == "ira"
    assert LANGUAGES.load("es").provenance == "model-translated, then edited by the user"


def test_a_new_language_and_a_copied_instrument_can_be_asked(auditor, server, audited, monkeypatch):
    names = iter(["Original", "German"])
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: (next(names), True))
    dialog = WordingDialog(auditor.launch())
    dialog._copy_instrument()
    english = {**dialog.questions.boxes, **dialog.system.boxes}
    texts = {k: b.text() if hasattr(b, "text") else b.toPlainText() for k, b in english.items()}
    dialog._new_language()
    for key, box in {**dialog.questions.boxes, **dialog.system.boxes}.items():
        write = box.setText if hasattr(box, "setText") else box.setPlainText
        write(texts.get(key, key[1]))
    dialog.original.setChecked(True)
    agree(dialog)
    assert not dialog.problem.text() and INSTRUMENTS.load("original").title == "Original"
    plan = server.plan(instruments=["original"], languages=["de"], method="exact")
    assert list(audited(plan).findings.verdict) == ["replicated"] * 8
