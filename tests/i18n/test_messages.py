import pytest

from audit.i18n import (
    ENGLISH,
    day,
    find_language,
    numeral,
    restated,
    restated_if_proposed,
    speaking,
    tr,
    translated,
    trn,
)
from audit.report import terms
from audit.report.blocks import defused
from audit.words import alternatives, listed


@pytest.mark.parametrize(
    ("tag", "number", "date"),
    [
        ("en", "12,345.68", "2026-03-05"),
        ("en-ZA", "12,345.68", "2026-03-05"),
        ("es", "12.345,68", "5 de marzo de 2026"),
        ("ES_cl", "12.345,68", "5 de marzo de 2026"),
        ("es-MX", "12,345.68", "5 de marzo de 2026"),
        ("es-Latn-MX", "12,345.68", "5 de marzo de 2026"),
        ("es-ZZ", "12.345,68", "5 de marzo de 2026"),
        ("pt-BR", "12.345,68", "5 de março de 2026"),
    ],
)
def test_numbers_and_dates_follow_the_language_and_its_region(tag, number, date):
    with speaking(find_language(tag)):
        assert numeral(12345.678, ",.2f") == tr("{cost:,.2f}", cost=12345.678) == number
        assert day("2026-03-05T23:10:00") == date


@pytest.mark.parametrize("tag", ["", "xx", "spanish", "../es"])
def test_an_unknown_language_is_not_found(tag):
    assert find_language(tag) is None


def test_a_users_text_keeps_its_points_and_its_words():
    with speaking(find_language("es")):
        assert tr("Saved {path}", path="v1.5, final.audit").endswith("v1.5, final.audit")
        assert (translated("Japan"), translated("Run")) == ("Japón", "Run")
        assert terms.signed(-0.25) == "−0,25" and defused(terms.signed(0.25)) == "+0,25"
    assert translated("Japan") == "Japan"


def test_spanish_joins_by_the_next_sound():
    with speaking(find_language("es")):
        assert listed(["español", "inglés"]) == "español e inglés"
        assert listed(["Irán", "agua", "hielo"]) == "Irán, agua y hielo"
        assert alternatives(["culpa", "orgullo"]) == "culpa u orgullo"


@pytest.mark.parametrize("stored_in", ["en", "es", "es-MX", "pt"])
@pytest.mark.parametrize("read_in", ["en", "es", "pt"])
def test_a_stored_sentence_is_told_again_in_the_readers_language(stored_in, read_in):
    def sentences():
        return [
            trn(
                "The last {count:,} turn was not read.",
                "The last {count:,} turns were not read.",
                5514,
            ),
            tr(
                "chosen because {reason} (gap {gap:.2f})",
                reason=tr("the server gives no log-probabilities"),
                gap=0.25,
            ),
        ]

    with speaking(find_language(stored_in)):
        stored = sentences()
    with speaking(find_language(read_in)):
        assert list(map(restated, stored)) == sentences()


@pytest.mark.parametrize(
    "text",
    [
        "Pérez and Soto, 2020 to 2021",
        "Our lab: {wave} 2.5",
        "Personas para el estudio piloto",
        "Progress of our chatbot",
        "Emociones negativas",
        "",
    ],
)
def test_a_users_own_title_or_credit_stays_as_it_is(text):
    for language in (ENGLISH, find_language("es"), find_language("pt")):
        with speaking(language):
            assert restated_if_proposed(text) == text


def test_a_proposed_one_is_told_again_around_the_users_words():
    with speaking(find_language("pt")):
        assert restated_if_proposed("Comprobación rápida") == "Verificação rápida"
        credit = restated_if_proposed("Imported from Progress of ours.csv")
        assert credit == "Importado de Progress of ours.csv"
