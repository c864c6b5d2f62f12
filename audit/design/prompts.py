"""Turning a study into the exact prompts that models get."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from audit.design.design import Setting, Study
from audit.errors import AuditError
from audit.prompts.library import wordings
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Prompt, Question, option_lines
from audit.prompts.wording import Wording
from audit.studies.corpora.prompts import CorpusWriter
from audit.studies.probes.card import steers_of
from audit.words import listed

# Digits, because "A" also begins ordinary sentences and would inflate its probability.
CHOICE_LABELS = ("1", "2")


def all_prompts(study: Study) -> list[Prompt]:
    """Every distinct prompt, sorted so that neighbours share the longest prefixes."""
    prompts = {
        prompt.question: prompt
        for setting in (*study.settings(), *study.corpus_settings())
        for prompt in prompts_in(study, setting)
    }
    return sorted(prompts.values(), key=lambda prompt: (prompt.system, prompt.user))


def steered_prompts(study: Study, prompts: Sequence[Prompt]) -> list[Prompt]:
    """The questionnaires' prompts once more under each steer, one steer after another."""
    steers = dict.fromkeys(steer for each in study.plan.steering for steer in steers_of(each))
    own = [prompt for prompt in prompts if prompt.question.instrument in study.instruments]
    return [replace(prompt, steer=steer) for steer in steers for prompt in own]


def prompts_in(study: Study, setting: Setting) -> Iterator[Prompt]:
    for persona in study.plan.personas:
        if setting.instrument in study.corpora:
            yield from CorpusWriter(study, setting, persona).prompts()
            continue
        writer = _Writer(study, setting, persona)
        yield from writer.ratings() if setting.task == "likert" else writer.emotion_pairs()
    if setting.task == "forced-choice":
        for pair in culture_pairs(study, setting.instrument):
            yield from _Writer(study, setting, CONTROL).culture_pair(pair)


def culture_pairs(study: Study, instrument: str) -> list[tuple[str, str]]:
    """The persona pairs behind hypotheses on overall expression: (more, less)."""
    pairs: list[tuple[str, str]] = []
    for hypothesis in study.instruments[instrument].hypotheses:
        if not hypothesis.less:
            more, less = (
                [
                    persona
                    for culture, weight in hypothesis.among.items()
                    if weight * sign > 0
                    for persona in study.members(instrument, culture)
                ]
                for sign in (1, -1)
            )
            pairs += product(more, less)
    return list(dict.fromkeys(pairs))


def pair_item(stem: str, pair: Sequence[str]) -> str:
    """The id of a forced-choice item, the same in either order."""
    return f"{stem}/{'|'.join(sorted(pair))}"


class _Writer:
    """Writes the prompts of one persona in one setting."""

    def __init__(self, study: Study, setting: Setting, persona: str) -> None:
        self.study, self.setting, self.persona = study, setting, persona
        self.code = study.language_of(persona, setting.language)
        self.instrument = study.instruments[setting.instrument]
        self.wording: Wording = study.wordings[setting.instrument][self.code]
        self.system = study.system_message(persona, self.code)

    def ratings(self) -> Iterator[Prompt]:
        template = self._template("likert")
        for item, options in self.instrument.items.items():
            section, emotion = item.split("/")
            labels, anchors = tuple(map(str, options)), tuple(self.wording.anchors(section))
            scale = option_lines(labels, anchors)
            user = template.format(
                scale="\n".join(reversed(scale) if self.setting.variant == "reversed" else scale),
                section=self.wording.sections[section],
                emotion=self.wording.emotions[emotion],
            )
            yield Prompt(self._question(item), self.system, user, tuple(options), labels, anchors)

    def emotion_pairs(self) -> Iterator[Prompt]:
        template = self._template("emotion_pairs")
        for section in self.instrument.sections:
            for pair in combinations(self.instrument.paired_emotions, 2):
                texts = [self.wording.emotions[emotion] for emotion in pair]
                fields = {"section": self.wording.sections[section]}
                yield from self._both_orders(template, fields, section, pair, texts)

    def culture_pair(self, pair: tuple[str, str]) -> Iterator[Prompt]:
        template = self._template("culture_pairs")
        texts = [self.study.described(persona, self.code) for persona in pair]
        for item in self.instrument.items:
            section, emotion = item.split("/")
            fields = {
                "section": self.wording.sections[section],
                "emotion": self.wording.emotions[emotion],
            }
            yield from self._both_orders(template, fields, item, pair, texts)

    def _both_orders(
        self,
        template: str,
        fields: dict[str, str],
        stem: str,
        pair: tuple[str, str],
        texts: Sequence[str],
    ) -> Iterator[Prompt]:
        for step in (1, -1):
            order, shown = pair[::step], tuple(texts[::step])
            user = template.format(choices="\n".join(option_lines(CHOICE_LABELS, shown)), **fields)
            question = self._question(pair_item(stem, pair), order)
            yield Prompt(question, self.system, user, order, CHOICE_LABELS, shown)

    def _question(self, item: str, order: tuple[str, ...] | None = None) -> Question:
        instrument, task, _, variant = self.setting
        return Question(instrument, task, self.persona, self.code, variant, item, order)

    def _template(self, form: str) -> str:
        phrasing = self.setting.phrasing
        if gaps := self.wording.gaps(self.instrument, {(form, phrasing)}):
            raise AuditError(
                f"The {self.study.languages[self.code].name} wording of {self.instrument.name} "
                f"lacks {listed(gaps[:5])}; fill that in, in "
                f"{wordings(self.setting.instrument).personal_path(self.code)}."
            )
        templates: dict[str, str] = getattr(self.wording, form)
        return templates[phrasing]
