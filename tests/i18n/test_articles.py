import tomllib

import pytest

from audit.files import shipped
from audit.i18n import find_language, speaking
from audit.prompts.countries import country_names, with_article


@pytest.mark.parametrize(
    ("language", "names"),
    [
        ("en", ["the United States", "Mexico", "Portugal"]),
        ("es", ["Estados Unidos", "México", "Portugal"]),
        ("pt-BR", ["os Estados Unidos", "o México", "Portugal"]),
    ],
)
def test_a_country_takes_its_languages_article(language, names):
    with speaking(find_language(language)):
        assert list(map(with_article, ("US", "MX", "PT"))) == names


def test_a_known_country_has_one_article_at_most():
    listed = tomllib.loads(shipped("resources", "country-articles.toml").read_text("utf-8"))
    for articles in listed.values():
        codes = " ".join(articles.values()).split()
        assert len(codes) == len(set(codes)) and set(codes) <= country_names().keys()
