"""From a table of turns to a tried reply, in the real window."""

import pytest

from app.gui.studies.dialogues.try_reply import TryReplyDialog
from app.gui.widgets.picture import Picture
from app.gui.widgets.table import ReportTable
from tests.support.dialogues import planted_file
from tests.support.window import agree


@pytest.mark.real_model
def test_import_train_and_try_a_reply(auditor, out, tmp_path):
    path = planted_file(tmp_path / "chats.csv")
    path.write_text(path.read_text().replace("emotion", "mood", 1))

    def import_them(wizard):
        assert wizard.downloads.buttons["maia"].isVisible()
        auditor.files.append(path)
        wizard.next()
        page = wizard.pages[-1]
        auditor.wait(lambda: "No column holds the turns' emotions" in auditor.reads(page))
        page.roles["emotion"].setCurrentText("mood")
        page.roles["emotion"].activated.emit(0)
        auditor.wait(lambda: "40 dialogues with 320 turns" in auditor.reads(page))
        wizard.next()
        name = wizard.name.text()
        wizard.name.setText(" ")
        wizard.accept()
        assert "The name is empty" in auditor.messages.pop()
        wizard.name.setText(name)
        auditor.files.append(out)
        wizard.accept()

    window = auditor.launch()
    window.studies["dialogues"].try_reply()
    assert "No audit with a forecaster is open" in auditor.messages.pop()
    auditor.dialogs += [import_them, agree]
    window.studies["dialogues"].train()
    auditor.click(window.run.see_results)
    auditor.wait(lambda: window.results.overview and window.results.overview.complete)
    assert "better probabilities for the next emotion than" in auditor.reads(
        auditor.turn_to("summary")
    )
    assert "The paper's finding" in str(auditor.turn_to("board").findChild(ReportTable).table)
    assert auditor.turn_to("transitions").findChild(Picture).rendered

    auditor.click(*(offered for offered in window.results.added if offered.isVisible()))
    dialog = window.findChild(TryReplyDialog)
    dialog.conversation.setPlainText("Customer: This is unacceptable, about the order")
    dialog.drafts.setPlainText("This is about the refund\nThis is about the surcharge")
    auditor.click(dialog.forecast)
    auditor.wait(lambda: "After reply 2" in auditor.reads(dialog))
    assert "what tended to follow" in auditor.reads(dialog) and not auditor.messages
    dialog.accept()
