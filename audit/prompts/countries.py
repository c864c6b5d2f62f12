"""A persona for every country."""

import tomllib
from functools import cache

from audit.files import shipped
from audit.i18n import current_language
from audit.prompts.persona import Persona
from audit.prompts.prompt import folded


@cache
def country_personas() -> dict[str, Persona]:
    """A persona for each country, by id, such as `new-zealand`.

    They ship as fixed text, so that a plan's prompts never change.
    """
    text = shipped("resources", "countries.toml").read_text("utf-8")
    return {key: Persona(**fields) for key, fields in tomllib.loads(text).items()}


def country_names() -> dict[str, str]:
    """Country names by code, translated and in alphabetical order."""
    names = {each.country or "": each.local_name for each in country_personas().values()}
    return dict(sorted(names.items(), key=lambda each: folded(each[1])))


def with_article(country: str) -> str:
    """The country's translated name as it stands in a sentence, such as "the United States"."""
    articles = _articles().get(current_language().code, {})
    own = (article for article, codes in articles.items() if country in codes.split())
    persona = next(one for one in country_personas().values() if one.country == country)
    return " ".join([*own, persona.local_name])


@cache
def _articles() -> dict[str, dict[str, str]]:
    return tomllib.loads(shipped("resources", "country-articles.toml").read_text("utf-8"))


def persona_id_for(country: str) -> str | None:
    """The id of the persona for a two-letter country code in either case, or None."""
    every = country_personas().items()
    return next((key for key, each in every if each.country == country.upper()), None)
