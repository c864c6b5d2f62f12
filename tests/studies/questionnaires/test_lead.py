"""Page one's answer agrees with the rest of the page, and names the countries that it is about."""

import numpy as np
import pytest
from pypdf import PdfReader

from audit import engine
from audit.report.blocks import Text
from audit.report.pdf import write_pages
from audit.studies.questionnaires.page_one import recommendation
from tests.support import impostors
from tests.support.impostors import FAITHFUL, Model, Trials, faithful

THREE = ["us-european", "brazil", "japan"]


def page_of(models, current=None, **fields):
    """The answer, and the rest of page one with "More about the answer"."""
    specs = [{"provider": "ollama", "name": name, "current": name == current} for name in models]
    usual = {"instruments": ["isear"], "personas": THREE, "languages": ["en"], "placebos": 0}
    results = Trials("exact", 1, models=specs, **usual | fields).results(*models.values())
    ((_, scope),) = engine.report_of(results).studies
    page = recommendation(scope)
    return page.answer[0], " ".join([*page.why, *page.next_steps, *page.doubts, *page.details])


def test_a_successor_that_is_worse_somewhere_is_neither_chosen_nor_advised_there():
    def blurred(question):
        return 0.8 * faithful(question) + 0.2 / len(faithful(question))

    models = {
        "old": Model(impostors.only_as("japan", lambda p: 0.93 * p), 0.01),
        "new": Model(lambda q: (blurred if q.persona == "japan" else faithful)(q), 0.01),
    }
    lead, rest = page_of(models, "old", criteria={"min_gap_closed": 0.3, "max_refused": 0.05})
    assert lead.startswith("new meets your criteria") and "choose" not in lead
    assert lead.endswith("new is worse than old for Japan.")
    assert "For Japan, new meets your criteria, but is worse than old" in rest
    assert "consider" not in rest


@pytest.mark.parametrize("criteria", [{}, {"max_reversed": 0}])
def test_the_answer_names_the_country_whose_language_was_not_followed(criteria):
    model = Model(lambda q: np.ones(6) / 6 if q.language == "ja" else faithful(q))
    fields = {"instruments": ["social-emotions"], "languages": ["native"], "wordings": 4}
    lead, _ = page_of({"m": model}, criteria=criteria, **fields)
    assert lead.endswith("For Japan, m failed the attention check.")
    assert ("m misses your criteria for Japan." in lead) == bool(criteria)


def test_with_one_culture_the_persona_is_said_to_be_untested():
    lead, rest = page_of({"m": FAITHFUL}, personas=["brazil"])
    assert lead.startswith("m meets your criteria for Brazil. Use of the persona was not tested")
    assert "Use of the persona" not in rest


def test_the_criteria_are_listed_as_they_are_applied():
    models = {"near": FAITHFUL, "far": Model(lambda q: impostors.moved(faithful(q), 0.2))}
    _, rest = page_of(models, criteria={"min_replicated": 2}, languages=["native", "en"])
    assert "fewer than 2 patterns can be tested, so matching all of them is enough" in rest
    assert "in the way that people's answers do (“Use of the persona”)" in rest
    assert "must stay under 150% of the real differences" in rest
    assert "rests on the answers given in each persona's own language" in rest
    assert "because, averaged over the United States, Brazil and Japan, it is" in rest


def test_a_pdf_has_no_caption_of_a_button(tmp_path):
    blocks = [Text("A result."), Text("Press this.", "warning", "settle")]
    write_pages(tmp_path / "a.pdf", "Title", [], [("Page", blocks)])
    text = PdfReader(tmp_path / "a.pdf").pages[0].extract_text()
    assert "A result." in text and "Press this." not in text
