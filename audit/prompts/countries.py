"""A persona for every country."""

import tomllib
from functools import cache

from audit.files import shipped
from audit.prompts.persona import Persona


@cache
def country_personas() -> dict[str, Persona]:
    """By id, such as `new-zealand`. They ship as text, so that a plan's prompts never change."""
    text = shipped("resources", "countries.toml").read_text("utf-8")
    return {key: Persona(**fields) for key, fields in tomllib.loads(text).items()}


def persona_id_for(country: str) -> str | None:
    """From a two-letter code, in any case."""
    every = country_personas().items()
    return next((key for key, each in every if each.country == country.upper()), None)
