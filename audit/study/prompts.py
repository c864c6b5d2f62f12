"""Turning a study into the exact prompts that models get."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from audit.errors import AuditError
from audit.study.library import wordings
from audit.study.persona import CONTROL
from audit.study.study import Setting, Study
from audit.study.wording import Wording
from audit.words import listed

# Digits, because "A" also begins ordinary sentences and would inflate its probability.
CHOICE_LABELS = ("1", "2")


class Question(NamedTuple):
    """What identifies a prompt. `order` is the pair of a forced choice, as shown."""

    instrument: str
    task: str
    persona: str
    language: str
    variant: str
    item: str
    order: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Prompt:
    """`labels` are what the model replies for each of `options`, and `texts` what it reads."""

    question: Question
    system: str
    user: str
    options: tuple[int, ...] | tuple[str, ...]
    labels: tuple[str, ...]
    texts: tuple[str, ...]

    @cached_property
    def id(self) -> str:
        return _digest(*self.question)[:16]

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


def spelling(token: str) -> str:
    """The label that a token spells, whatever space a tokenizer puts before it."""
    return token.lstrip(" ▁Ġ").rstrip()


def cell_id(model: str, prompt_id: str, temperature: float) -> str:
    return _digest(model, prompt_id, temperature)[:12]


def seed_for(plan_seed: int, cell: str, repeat: int) -> int:
    """Consecutive from a start of the cell's own, so that no two repeats share a seed."""
    return (int(_digest(plan_seed, cell)[:8], 16) + repeat) % 2**31


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def all_prompts(study: Study) -> list[Prompt]:
    """Every distinct prompt, sorted so that neighbours share the longest prefixes."""
    prompts = {
        prompt.question: prompt
        for setting in study.settings()
        for prompt in prompts_in(study, setting)
    }
    return sorted(prompts.values(), key=lambda prompt: (prompt.system, prompt.user))


def prompts_in(study: Study, setting: Setting) -> Iterator[Prompt]:
    for persona in study.plan.personas:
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
        language = study.languages[self.code]
        self.system = (
            language.as_nobody
            if persona == CONTROL
            else language.as_persona.format(persona=study.described(persona, self.code))
        )

    def ratings(self) -> Iterator[Prompt]:
        template = self._template("likert")
        for item, options in self.instrument.items.items():
            section, emotion = item.split("/")
            labels, anchors = tuple(map(str, options)), tuple(self.wording.anchors(section))
            scale = _lines(labels, anchors)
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
            user = template.format(choices="\n".join(_lines(CHOICE_LABELS, shown)), **fields)
            question = self._question(pair_item(stem, pair), order)
            yield Prompt(question, self.system, user, order, CHOICE_LABELS, shown)

    def _question(self, item: str, order: tuple[str, ...] | None = None) -> Question:
        instrument, task, _, variant = self.setting
        return Question(instrument, task, self.persona, self.code, variant, item, order)

    def _template(self, form: str) -> str:
        phrasing = "standard" if self.setting.variant == "reversed" else self.setting.variant
        if gaps := self.wording.gaps(self.instrument, {(form, phrasing)}):
            raise AuditError(
                f"The {self.study.languages[self.code].name} wording of {self.instrument.name} "
                f"lacks {listed(gaps[:5])}; fill that in, in "
                f"{wordings(self.setting.instrument).personal_path(self.code)}."
            )
        templates: dict[str, str] = getattr(self.wording, form)
        return templates[phrasing]


def _lines(labels: Sequence[str], texts: Sequence[str]) -> list[str]:
    return [
        f"{label} = {text}" if text else label for label, text in zip(labels, texts, strict=True)
    ]
