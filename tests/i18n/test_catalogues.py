"""Every catalogue is whole, and fits the code."""

from string import Formatter

import pytest

from audit.i18n import SHIPPED, offered_languages
from audit.i18n.languages import forms_of, read_catalogue
from scripts.catalogues import UNSIGNED, template

FIX = "run 'python -m scripts.catalogues', and translate what it adds"


@pytest.fixture(scope="module", params=offered_languages()[1:])
def catalogue(request):
    return read_catalogue(request.param)


@pytest.fixture(scope="module")
def wanted():
    return keys_of(template())


def keys_of(catalogue):
    return {(message.context, forms_of(message.id)) for message in catalogue if message.id}


def placeholders(text):
    return {field[1:] for field in Formatter().parse(text) if field[1] is not None}


def pairs_in(catalogue):
    """Each form of each translation, beside the English one that it stands for."""
    for message in filter(lambda each: each.id, catalogue):
        english = forms_of(message.id)
        for place, text in enumerate(forms_of(message.string)):
            yield english[min(place, len(english) - 1)], text


def test_no_message_is_missing_or_left_over(catalogue, wanted):
    assert keys_of(catalogue) ^ wanted == set(), FIX
    assert [english for english, text in pairs_in(catalogue) if not text.strip()] == [], FIX
    assert [message.id for message in catalogue if message.fuzzy] == []


def test_no_placeholder_or_shortcut_is_changed(catalogue):
    assert [
        (english, text)
        for english, text in pairs_in(catalogue)
        if placeholders(english) != placeholders(text) or english.count("&") != text.count("&")
    ] == []


def test_countries_have_this_languages_names(catalogue):
    names = catalogue.locale.territories
    for english, code in (("Germany", "DE"), ("Finland", "FI"), ("Peru", "PE")):
        assert catalogue.get(english, SHIPPED).string == names[code]


def test_it_says_who_translated_it(catalogue):
    assert catalogue.header_comment.strip() not in ("", UNSIGNED)
