"""A plan together with everything it names, as an audit file keeps it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from audit.errors import AuditError
from audit.study.documents import D, Document
from audit.study.instrument import Instrument
from audit.study.library import INSTRUMENTS, LANGUAGES, PERSONAS, Shelf, wordings
from audit.study.persona import CONTROL, Persona
from audit.study.plan import NATIVE, Plan
from audit.study.wording import Language, Wording


class Setting(NamedTuple):
    """One way of asking one instrument. Its language may be `native`."""

    instrument: str
    task: str
    language: str
    variant: str


class Study(Document):
    plan: Plan
    instruments: dict[str, Instrument]
    personas: dict[str, Persona]
    languages: dict[str, Language]
    wordings: dict[str, dict[str, Wording]]

    def settings(self) -> Iterator[Setting]:
        plan = self.plan
        for instrument, task, language in product(plan.instruments, plan.tasks, plan.languages):
            variants: list[str] = list(plan.variants)
            if task == "forced-choice":
                if not self.instruments[instrument].forced_choice:
                    continue
                # Every pair is already asked in both orders, so `reversed` adds nothing.
                variants = [
                    "standard" if variant == "reversed" else variant for variant in variants
                ]
            for variant in dict.fromkeys(variants):
                yield Setting(instrument, task, language, variant)

    def language_of(self, persona: str, language: str) -> str:
        return self.personas[persona].language if language == NATIVE else language

    def members(self, instrument: str, culture: str) -> list[str]:
        """The plan's personas that stand for one of an instrument's cultures."""
        everyone = self.instruments[instrument].cultures[culture]
        return [persona for persona in everyone if persona in self.plan.personas]

    def described(self, persona: str, language: str) -> str:
        own = self.personas[persona].described.get(language)
        if text := own or self.languages[language].personas.get(persona):
            return text
        raise AuditError(
            f"The persona '{persona}' has no description in {self.languages[language].name}; "
            f"add '{language}' under [described] in its file, or leave that language out."
        )


def assemble(plan: Plan, earlier: Study | None = None) -> Study:
    """Look up what a plan names. What this machine lacks is taken from the `earlier` study."""
    personas = {
        key: _fetch(PERSONAS, key, earlier.personas if earlier else {})
        for key in dict.fromkeys([*plan.personas, CONTROL])
    }
    instruments = {
        key: _fetch(INSTRUMENTS, key, earlier.instruments if earlier else {})
        for key in plan.instruments
    }
    spoken = [*plan.personas, *([CONTROL] if "forced-choice" in plan.tasks else [])]
    codes = dict.fromkeys(
        personas[persona].language if language == NATIVE else language
        for language in plan.languages
        for persona in spoken
    )
    study = Study(
        plan=plan,
        instruments=instruments,
        personas=personas,
        languages={c: _fetch(LANGUAGES, c, earlier.languages if earlier else {}) for c in codes},
        wordings={
            key: {
                code: _fetch(wordings(key), code, earlier.wordings.get(key, {}) if earlier else {})
                for code in codes
            }
            for key in instruments
        },
    )
    for key, instrument in instruments.items():
        if not any(setting.instrument == key for setting in study.settings()):
            raise AuditError(
                f"{instrument.name} has no forced-choice form; add the Likert task, or leave "
                "that instrument out."
            )
    return study


def _fetch(shelf: Shelf[D], key: str, kept: Mapping[str, D]) -> D:
    return kept[key] if key in kept and not shelf.find(key) else shelf.load(key)
