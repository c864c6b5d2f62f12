"""A preregistration, the changes since, and criteria that were set once the replies were known."""

import re
from types import SimpleNamespace

import pytest
from pypdf import PdfReader

import audit
from audit.design.sections import Criteria
from audit.prompts.library import PERSONAS
from audit.report.pages.since_registration import changes_since_registration
from audit.store.contents import Version
from tests.released.record import chapter_of

CRITERIA = Criteria(max_reversed=0, min_gap_closed=0.5)


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


@pytest.fixture
def plan(server):
    return server.plan(method="exact", personas=["us-european", "mexico"], criteria=CRITERIA)


def test_it_holds_all_that_is_fixed_and_the_report_repeats_its_checksum(
    plan, plan_file, cli, out, server, page_one
):
    done = cli("register", plan_file(plan), "--out", out)
    assert done.exit_code == 0 and "OSF" in done.stdout and not server.questions
    text = text_of("test-preregistration.pdf")
    for part in (
        "Only a registry such as OSF can vouch",
        "Latin Americans express more emotion overall",
        "Mexican, minus European American",
        "Closeness to people, at least 50%",
        "95% t interval",
        "You are taking part in a survey",
    ):
        assert part in text
    (checksum,) = re.findall("[0-9a-f]{64}", text)
    assert "0 of 96 questions" in page_one()
    assert cli("run", "--out", out).exit_code == 0
    assert "preregistered on" in page_one() and "have not changed since the" in page_one()
    assert checksum in chapter_of(out, "preregistration")
    before = out.read_bytes()
    assert "exists" in cli("register", plan_file(plan), "--out", out).stderr
    assert out.read_bytes() == before


def test_every_change_is_listed_as_before_or_after_the_replies(
    plan, plan_file, cli, out, page_one, server, audited
):
    cli("register", plan_file(plan), "--out", out)
    mexican = PERSONAS.load("mexico")
    PERSONAS.save("mexico", mexican.model_copy(update={"described": {"es": "alguien de México"}}))
    stricter = Criteria(max_reversed=0, min_gap_closed=0.6)
    stricter = server.plan(method="exact", personas=plan.personas, criteria=stricter)
    assert audit.run(stricter, out, refresh=True).complete
    assert "after replies had been collected, so" not in page_one()
    lenient = Criteria(max_reversed=2, min_gap_closed=0.6)
    audited(server.plan(method="exact", personas=[*plan.personas, "japan"], criteria=lenient))
    rows = [line.split(" | ")[1:] for line in chapter_of(out, "preregistration").splitlines()]
    assert ["Before", "criteria.min_gap_closed", "0.5", "0.6"] in rows
    assert ["Before", "personas.mexico.described.es", "The registered copy", "Another copy"] in rows
    assert [row[1] for row in rows if row[:1] == ["After"]] == ["personas", "criteria.max_reversed"]
    assert "2 of them after replies had been collected" in page_one()
    assert "The changes are: opposite patterns, from 0 to 2." in page_one()


def test_page_one_of_any_audit_says_when_criteria_came_after_the_replies(
    plan, audited, page_one, out
):
    audited(plan.model_copy(update={"criteria": Criteria()}))
    audited(plan.model_copy(update={"criteria": Criteria(), "title": "Another title"}))
    assert "after replies had been collected" not in page_one()
    audited(plan)
    pdf = PdfReader(audit.export(out, "board.pdf", report="board"))
    assert re.search(
        r"criteria were set on [\d-]+, after replies had been collected",
        " ".join(pdf.pages[0].extract_text().split()),
    )


def test_a_key_that_a_later_release_stores_as_unset_is_no_change():
    entry = {"probes": "mine", "strengths": [0.1]}
    plans = (
        {"models": [], "repeats": 4, "steering": [entry]},
        {"models": [], "repeats": 8, "steering": [entry | {"personas": None}]},
    )
    stored = SimpleNamespace(versions=[Version("", True, {"plan": plan}) for plan in plans])
    assert [change.key for change in changes_since_registration(stored)] == ["repeats"]
