"""Which of a baseline's groups a persona stands for."""

from collections.abc import Collection, Iterator, Mapping

from audit.i18n import tr, trn
from audit.prompts.cast import Cast
from audit.prompts.instrument import Instrument
from audit.prompts.persona import Persona
from audit.studies.questionnaires.baseline import Baseline
from audit.studies.questionnaires.importing.countries import country_code
from audit.words import some


def group_of(persona: Persona, groups: Collection[str]) -> str | None:
    """Its country may be a group's own code, in any case, or any code or name of that country."""
    if not persona.country or not groups:
        return None
    if persona.country in groups:
        return persona.country
    spellings = (persona.country.strip().casefold(), (country_code(persona.country) or "").lower())
    return next((code for code in groups if code.casefold() in spellings), None)


def with_countrymen(instrument: Instrument, cast: Cast) -> Instrument:
    """A culture that lists a country's code, in capitals, has every persona from there."""
    cultures = {}
    for name, members in instrument.cultures.items():
        codes = [each for each in members if each.isupper()]
        from_there = (key for key in cast.planned if group_of(cast.personas[key], codes))
        cultures[name] = list(dict.fromkeys([*members, *from_there]))
    return instrument.model_copy(update={"cultures": cultures})


def unlinked(cast: Cast, baselines: Mapping[str, Baseline]) -> Iterator[str]:
    personas = [cast.personas[key] for key in cast.planned if cast.personas[key].country]
    for baseline in baselines.values():
        if alone := [each for each in personas if not group_of(each, baseline.groups)]:
            yield trn(
                "Caution: nobody in '{baseline}' is from the country of the {personas} persona, so "
                "it is compared with no people there.",
                "Caution: nobody in '{baseline}' is from the countries of the {personas} personas, "
                "so they are compared with no people there.",
                len(alone),
                baseline=baseline.name,
                personas=some([f"{each.local_name} ({each.country})" for each in alone]),
            )
    if not baselines:
        for persona in personas:
            if not country_code(persona.country or ""):
                yield tr(
                    "Caution: '{country}', the country of the {persona} persona, is no known code; "
                    "use one like IN or IND.",
                    country=persona.country,
                    persona=persona.local_name,
                )
