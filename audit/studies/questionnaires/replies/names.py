"""What the names in a file of replies stand for. A name that may be a slip is asked about."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cache, cached_property

from babel import Locale

from audit.documents import is_id
from audit.errors import AuditError, suggest
from audit.i18n import find_language, offered_languages, speaking, tr
from audit.prompts.countries import country_personas, persona_id_for
from audit.prompts.instrument import Instrument
from audit.prompts.library import LANGUAGES, PERSONAS, wordings
from audit.prompts.persona import CONTROL, Persona
from audit.prompts.placebo import MOST_PLACEBOS, is_placebo, placebo_ids
from audit.studies.questionnaires.baseline import BASELINES, baselines_by_instrument
from audit.studies.questionnaires.importing.countries import countries, country_code
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.paper_rows import measured_by
from audit.studies.questionnaires.replies.mapping import RepliesMapping
from audit.tabular.questions import Question, Settings, question, quoted
from audit.tabular.spelling import folded, number_in, words_of
from audit.tasks.registry import plannable_tasks

_NO_PERSONA = {"none", "no persona", "control", "default", "baseline", "neutral"}
_MOST_TEMPERATURE = 10


class Names:
    """Resolves the names in a file of replies, such as those of models and personas.

    Each method gives None for rows that are left out, or about which it has a question.
    """

    def __init__(self, mapping: RepliesMapping, instruments: Mapping[str, Instrument]) -> None:
        self._instruments = instruments
        self._renamed = {folded(old): new.strip() for old, new in mapping.names.items()}
        self._kept = {folded(name) for name, is_kept in mapping.own_personas.items() if is_kept}
        self._first_spellings: dict[tuple[str, str], str] = {}
        self._lexicons = {
            key: Lexicon(instrument, [wordings(key).load(code) for code in wordings(key).ids()])
            for key, instrument in instruments.items()
        }
        # The personas that are not on this machine, by the id that they get.
        self.new_personas: dict[str, Persona] = {}
        # By the name that each is about.
        self.questions: dict[str, Question] = {}

    def label(self, role: str, value: str) -> str | None:
        """A model's or a wording's name, in its first spelling."""
        if (name := self._meant(value)) is None:
            return None
        return self._first_spellings.setdefault((role, name.casefold()), name)

    def persona(self, value: str) -> str | None:
        if (name := self._meant(value)) is None:
            return None
        if name in placebo_ids(MOST_PLACEBOS):
            return name
        if not name:
            text = tr("Some rows name no persona. What are they?")
            self._ask(value, text, {tr("Replies without a persona"): CONTROL})
            return None
        if folded(name) in self._kept:
            return self._new_persona(name)
        key = self._known_personas.get(words_of(name))
        if not key and (group := self._groups.get(folded(name))):
            return self._new_persona(group)
        key = key or (CONTROL if words_of(name) in _NO_PERSONA else None)
        key = key or persona_id_for(country_code(name) or "")
        if key:
            likely = [] if folded(value) in self._renamed else self._in_the_patterns(key)
        else:
            close = get_close_matches(words_of(name), self._known_personas, 2, 0.8)
            likely = [self._known_personas[match] for match in close]
        if not likely:
            return key or self._new_persona(name)
        choices = {PERSONAS.load(own).local_name: own for own in (*likely, *filter(None, [key]))}
        kept = {tr("A separate persona"): {"own_personas": {value: True}}}
        text = tr("Which persona is {name}?", name=quoted(name))
        self._ask(value, text, choices, {} if key else kept)
        return None

    def item(self, key: str, value: str, situation: str) -> str | None:
        items = self._instruments[key].items
        whole = f"{situation.strip()}/{value.strip()}" if situation.strip() else value
        if (name := self._meant(whole)) is None:
            return None
        if name in items or (not name and len(items) == 1):
            return name or next(iter(items))
        if folded(whole) in self._renamed:
            value, situation = name, ""
        found = measured_by(
            self._lexicons[key], self._meant(value) or "", self._meant(situation) or ""
        )
        if found and len(found.items) == 1:
            return found.items[0]
        text = tr(
            "Which question of {instrument} is {name}?",
            instrument=self._instruments[key].local_name,
            name=quoted(name),
        )
        close = get_close_matches(folded(name), items, 3, 0.6)
        self._ask(whole, text, {self._instruments[key].item_name(item): item for item in close})
        return None

    def language(self, value: str) -> str | None:
        if (name := self._meant(value)) is None:
            return None
        if name in LANGUAGES.ids():
            return name
        codes = _language_codes()
        if code := codes.get(folded(name)) or codes.get(re.split("[-_]", folded(name))[0]):
            return code
        raise AuditError(
            tr(
                "{name} is not a known language; write its code, such as en or es.",
                name=quoted(name),
            )
        )

    def task(self, value: str) -> str | None:
        if (name := self._meant(value)) is None:
            return None
        tasks = {words_of(key): key for key, task in plannable_tasks().items()}
        if words_of(name) not in tasks:
            fix = suggest(name, tasks.values())
            raise AuditError(tr("There is no task '{key}'; {fix}", key=name, fix=fix))
        return tasks[words_of(name)]

    def temperature(self, value: str) -> float | None:
        """Parse a temperature, or return None for an empty cell."""
        text = folded(value)
        number = number_in(f"0{text}" if text[:1] in (".", ",") else text)
        if text and (number is None or not 0 <= number <= _MOST_TEMPERATURE):
            raise AuditError(
                tr(
                    "{value} is not a temperature; write a number from 0 to {most}, or leave it "
                    "empty.",
                    value=quoted(value),
                    most=_MOST_TEMPERATURE,
                )
            )
        return number

    def ask_about_codes(self, taken: Mapping[str, str]) -> None:
        """Beside names that are no country codes, "LA" may well mean Latin American, not Laos.

        `taken` holds the persona that each name of the files was taken for.
        """
        named = {n: key for n, key in taken.items() if key != CONTROL and not is_placebo(key)}
        codes = {n: key for n, key in named.items() if len(n) == 2 and key not in self.new_personas}
        for name, key in codes.items() if len(codes) < len(named) else ():
            if folded(name) not in self._renamed:
                persona = PERSONAS.load(key).local_name
                text = tr("Which persona is {name}?", name=quoted(name))
                own = {tr("A separate persona"): {"own_personas": {name: True}}}
                self._ask(name, text, {persona: key}, own)

    def _meant(self, value: str) -> str | None:
        if folded(value) in self._renamed:
            return self._renamed[folded(value)] or None
        return " ".join(value.split()) if folded(value) else ""

    def _ask(
        self, value: str, text: str, names: Mapping[str, str], more: Mapping[str, Settings] = {}
    ) -> None:
        choices: dict[str, Settings] = {k: {"names": {value: name}} for k, name in names.items()}
        leave_out = {tr("Leave out its rows"): {"names": {value: ""}}}
        self.questions[value] = question(text, {**choices, **more, **leave_out})

    def _new_persona(self, name: str) -> str:
        """Create a persona for this name, and return its id.

        It is compared with the group of the same name, in any baseline that is attached.
        """
        name = self.label("persona", name) or name
        key, persona = _id_for(name), Persona(name=name, group=name, language="en")
        while (
            self.new_personas.get(key, persona) != persona or key in self._known_personas.values()
        ):
            key += "-2"
        self.new_personas[key] = persona
        return key

    def _in_the_patterns(self, key: str) -> list[str]:
        """The personas from the same country that the hypotheses name in place of this one.

        European Americans are an example.
        """
        cultures = (own for each in self._instruments.values() for own in each.cultures.values())
        named = [persona for own in cultures for persona in own if PERSONAS.find(persona)]
        country = PERSONAS.load(key).country
        if key in named or not country or PERSONAS.find(key):
            return []
        return [own for own in dict.fromkeys(named) if PERSONAS.load(own).country == country]

    @cached_property
    def _known_personas(self) -> dict[str, str]:
        """Map each persona's id, and its name in every language of the window, to its id."""
        every, ids = country_personas() | PERSONAS.readable(), dict[str, str]()
        for language in filter(None, map(find_language, offered_languages())):
            with speaking(language):
                ids |= {words_of(persona.local_name): key for key, persona in every.items()}
        return ids | {words_of(key): key for key in every}

    @cached_property
    def _groups(self) -> dict[str, str]:
        own = baselines_by_instrument()
        names: Collection[str] = [name for key in self._instruments for name in own.get(key, [])]
        codes = {
            code for name in names for code in BASELINES.load(name).groups
        } - countries().keys()
        # Our own export names a persona by its id.
        return {folded(spell(code)): code for spell in (_id_for, str) for code in sorted(codes)}


def _id_for(name: str) -> str:
    return name if is_id(name) else "-".join(words_of(name).split())[:70] or "persona"


@cache
def _language_codes() -> dict[str, str]:
    """Map each language's code, and its name in every language of the window, to its code."""
    return {
        folded(spelling): code
        for locale in offered_languages()
        for code, name in Locale.parse(locale).languages.items()
        if code.isalpha()
        for spelling in (name, code)
    }
