"""Every sentence of a report is marked for translation."""

from gettext import NullTranslations

import pytest

from audit.i18n import use_catalogue
from tests.released import record
from tests.released.samples import copy_of
from tests.support.bracketing import Bracketing, marked_in, outside_brackets, phrases_in
from tests.support.real import ROOT


@pytest.fixture
def catalogue():
    bracketing = Bracketing()
    use_catalogue(bracketing)
    yield bracketing
    use_catalogue(NullTranslations())


@pytest.mark.parametrize("name", ["small", "corpora", "unfinished"])
def test_in_another_language_none_of_the_engines_words_is_left(name, catalogue, tmp_path):
    left = outside_brackets(record.report_of(copy_of(name, tmp_path)))
    own = phrases_in(ROOT / "audit")
    citations = {phrase for phrase in own if "arXiv:" in phrase}
    assert (catalogue.asked & own) - marked_in(ROOT / "audit") == set()
    assert {phrase for phrase in own if len(phrase.split()) > 2 and phrase in left} <= citations
