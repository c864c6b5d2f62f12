"""From an unclear decision to a settled one, in the real window."""

from PySide6.QtWidgets import QPushButton

from app.gui.views.advanced import AdvancedOptions
from audit import engine
from tests.support import impostors


def settle_buttons(page):
    buttons = page.findChildren(QPushButton)
    return [b for b in buttons if b.text() == "Settle the unclear results…" and b.isVisible()]


def test_one_button_extends_an_unclear_audit_by_what_decides_it(auditor, server, audited, out):
    server.models["planted"] = lambda prompt: impostors.faithful(prompt.question)
    fields = {
        "instruments": ["isear"],
        "personas": ["mexico", "japan"],
        "method": "exact",
        "criteria": {"min_gap_closed": 0.5},
    }
    extended = server.plan(wordings=8, languages=["native", "en"], **fields)
    audited(plan := server.plan(**fields))
    window = auditor.launch()
    window.design.show_plan(plan)
    auditor.wait(lambda: "Add English to the prompt languages" in window.design.size_note.text())

    auditor.open(out)
    auditor.click(*settle_buttons(auditor.turn_to("board")))
    auditor.wait(lambda: window.design.isVisible() and window.design.run_button.isEnabled())
    assert window.design.extending == out and window.design.plan() == extended
    assert window.design.size_note.text().startswith(f"{21 * 2 * (16 - 1)} questions")
    assert "Add English" not in window.design.size_note.text()

    auditor.answers.append("Send")
    auditor.click(window.design.run_button)
    auditor.wait(lambda: window.run.state.text() == "Finished.")
    asked = [str(sent["messages"]) for sent in server.questions]
    assert len(asked) == len(set(asked)) == 21 * 2 * 16
    assert [candidate.passes for candidate in engine.candidates_of(engine.results_of(out))] == [
        True
    ]

    auditor.click(window.run.see_results)
    auditor.settle(window.results.page)
    assert "meets your criteria" in auditor.reads(auditor.turn_to("board"))
    assert not settle_buttons(window.results.page)


def test_the_form_shows_and_keeps_the_placebos_tasks_until_their_number_changes(qtbot, server):
    qtbot.addWidget(form := AdvancedOptions())
    form.show_plan(server.plan(tasks=["likert", "yes-no"], placebos=6, placebo_tasks=["likert"]))
    assert form.placebos.text() == "6 (only for: Ratings (Likert))"
    assert form.fields()["placebo_tasks"] == ["likert"]
    form.placebos.setValue(8)
    assert form.placebos.text() == "8" and form.fields()["placebo_tasks"] is None
