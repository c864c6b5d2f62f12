"""A plan together with everything it names, as an audit file keeps it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from pydantic import Field

from audit.design.plan import NATIVE, Plan, corpus_options
from audit.documents import D, Document
from audit.errors import AuditError, suggest
from audit.prompts.instrument import Instrument
from audit.prompts.library import CORPUS_WORDINGS, INSTRUMENTS, LANGUAGES, PERSONAS, Shelf, wordings
from audit.prompts.persona import CONTROL, Persona
from audit.prompts.prompt import Question
from audit.prompts.wording import CorpusWording, Language, Wording
from audit.studies.corpora.corpus import LABELS, Corpus, corpus_names, load_corpus
from audit.studies.probes.card import ProbeCard


class Setting(NamedTuple):
    """One way of asking one instrument. Its language may be `native`."""

    instrument: str
    task: str
    language: str
    variant: str

    @property
    def phrasing(self) -> str:
        """`reversed` turns the options round, in the standard words."""
        return "standard" if self.variant == "reversed" else self.variant


class Study(Document):
    """`instruments` holds the plan's questionnaires, and `corpora` its chosen texts."""

    plan: Plan
    instruments: dict[str, Instrument]
    personas: dict[str, Persona]
    languages: dict[str, Language]
    wordings: dict[str, dict[str, Wording]]
    corpora: dict[str, Corpus] = Field(default_factory=dict)
    corpus_wordings: dict[str, CorpusWording] = Field(default_factory=dict)
    probes: dict[str, ProbeCard] = Field(default_factory=dict)

    def settings(self) -> Iterator[Setting]:
        plan = self.plan
        for instrument, task, language in product(self.instruments, plan.tasks, plan.languages):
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

    def corpus_settings(self) -> Iterator[Setting]:
        """A corpus is asked as its raters were, whatever the plan's tasks."""
        for key, language, variant in product(
            self.corpora, self.plan.languages, self.plan.variants
        ):
            yield Setting(key, self.corpora[key].task, language, variant)

    def asked(self, key: str) -> Instrument | Corpus:
        return self.corpora.get(key) or self.instruments[key]

    def item_name(self, question: Question) -> str:
        name = self.asked(question.instrument).item_name(question.item)
        shown = [self.option_name(option) for option in question.order or ()]
        return f"{name} ({', then '.join(shown)})" if shown else name

    def option_name(self, option: object) -> str:
        persona = self.personas.get(str(option))
        return persona.name if persona and option != CONTROL else str(option)

    def system_message(self, persona: str, language: str) -> str:
        if persona == CONTROL:
            return self.languages[language].as_nobody
        return self.languages[language].as_persona.format(persona=self.described(persona, language))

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
    corpora = {key: each for key in plan.instruments if (each := _corpus(plan, key, earlier))}
    instruments = {
        key: _fetch(INSTRUMENTS, key, earlier.instruments if earlier else {})
        for key in plan.instruments
        if key not in corpora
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
        corpora=corpora,
        corpus_wordings={
            code: _fetch(CORPUS_WORDINGS, code, earlier.corpus_wordings if earlier else {})
            for code in (codes if corpora else ())
        },
    )
    for key, instrument in instruments.items():
        if not any(setting.instrument == key for setting in study.settings()):
            raise AuditError(
                f"{instrument.name} has no forced-choice form; add the Likert task, or leave "
                "that instrument out."
            )
    return study


def _corpus(plan: Plan, key: str, earlier: Study | None) -> Corpus | None:
    """The chosen texts of a corpus; None for a questionnaire."""
    wanted, kept = corpus_options(plan, key).texts, earlier.corpora.get(key) if earlier else None
    if not kept and (INSTRUMENTS.find(key) or (earlier and key in earlier.instruments)):
        if key in plan.corpus:
            raise AuditError(f"'{key}' is a questionnaire; remove [corpus.{key}] from the plan.")
        return None
    if key in corpus_names():
        corpus = load_corpus(key).subset(wanted, plan.seed)
    elif kept and len(kept.texts) == min(wanted or kept.size, kept.size):
        corpus = kept
    elif kept or key in plan.corpus:
        corpus = load_corpus(key)  # its error says how to get it
    else:
        known = [*INSTRUMENTS.ids(), *corpus_names()]
        raise AuditError(f"There is no instrument '{key}'; {suggest(key, known)}")
    if plan.baselines.get(key, key) != key:
        raise AuditError(f"A corpus's raters are its baseline; remove '{key}' from [baselines].")
    if corpus.task == LABELS and (held := [m.label for m in plan.models if m.constrained]):
        raise AuditError(
            f"'{key}' asks for all the labels that apply, and constrained decoding allows one; "
            f"turn it off for '{held[0]}'."
        )
    return corpus


def _fetch(shelf: Shelf[D], key: str, kept: Mapping[str, D]) -> D:
    return kept[key] if key in kept and not shelf.find(key) else shelf.load(key)
