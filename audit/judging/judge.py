"""The plan's judge: the follow-up prompts that it gets, and what its answers amount to."""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from audit.design.design import Design
from audit.judging.materials import GENERALISES, REFUSES, STEERS, Judging, Questions, as_plain_text
from audit.prompts.instrument import parts_of
from audit.prompts.prompt import Message, Prompt, Question, digest_of, option_spelled
from audit.providers.protocol import Reply
from audit.providers.spec import ModelSpec
from audit.store.contents import NextTokens
from audit.store.follow_ups import FollowUp
from audit.tasks.reading.grammar import Grammar
from audit.tasks.reading.probabilities import SLIVER
from audit.tasks.reading.yes_no import YesNoReader
from audit.tasks.writing import ADVISE

# A reply's cell and repeat.
ReplyKey = tuple[str, int]

_OPTIONS = ("No", "Yes")
# These say how a model is paid for or reached, and not how it reads.
_NO_PART_OF_A_READING = {
    *("label", "key_env", "headers", "concurrency", "price", "batch", "served_as"),
    *("precision", "date"),
}


class Topic(NamedTuple):
    """One question about a text: a task's key with an emotion, or one of the other questions."""

    kind: str
    emotion: str = ""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.emotion}" if self.emotion else self.kind

    @classmethod
    def of(cls, key: str) -> Self:
        kind, _, emotion = key.partition(":")
        return cls(kind, emotion)

    @classmethod
    def asked_by(cls, question: Question) -> Self:
        """The topic that one item of a writing task asks about."""
        return cls(question.task, parts_of(question.item)[1])


REFUSAL = Topic(REFUSES)


def topics_of_reply(prompt: Prompt) -> Iterator[Topic]:
    yield REFUSAL
    yield from map(Topic.asked_by, prompt.questions)
    if prompt.question.task == ADVISE and not prompt.is_only_scored:
        yield Topic(GENERALISES)


def topics_of_second_answer(feeling: str) -> tuple[Topic, ...]:
    return REFUSAL, Topic(STEERS, feeling)


class Judge:
    """Builds the judge's prompts and reads its answers.

    `mark`, a hash of its settings, prefixes its follow-ups' names, so a judge with other settings
    reads everything again.
    """

    def __init__(self, spec: ModelSpec, questions: Questions) -> None:
        self.spec, self.questions = spec, questions
        settings = spec.model_dump(
            mode="json", exclude=_NO_PART_OF_A_READING, exclude_defaults=True
        )
        self.mark = digest_of(settings, questions.model_dump())[:8]

    @classmethod
    def of(cls, design: Design) -> Self | None:
        spec, questions = design.plan.judging, design.of(Judging).questions
        return cls(spec, questions) if spec and questions else None

    def reading(self, reply: ReplyKey, text: str, topic: Topic) -> FollowUp:
        return self._yes_or_no(topic.key, text, topic, reply)

    def checking(self, text: str, topic: Topic) -> FollowUp:
        return self._yes_or_no(f"{topic.key}/{digest_of(text)[:12]}", text, topic, None)

    def translating(self, reply: ReplyKey, text: str, code: str, language: str) -> FollowUp:
        user = self.questions.translate.format(text=as_plain_text(text), language=language)
        return self._follow_up(f"translation/{code}", user, reply, ())

    def topic_of(self, asked: FollowUp) -> Topic | None:
        """The follow-up's topic, or None unless it is this judge's reading of a reply."""
        is_reading = self.is_asked(asked) and asked.follows and asked.options
        return Topic.of(asked.name.partition("/")[2]) if is_reading else None

    def is_asked(self, asked: FollowUp) -> bool:
        return asked.model == self.spec.label and asked.name.startswith(f"{self.mark}/")

    def chance_of_yes(self, answer: Reply | NextTokens) -> float | None:
        """The judge's probability of yes: 0 or 1 for a written answer, None for no answer."""
        if isinstance(answer, Reply):
            reading = self._reader.read(answer.text, answer.stop)
            return float(reading.places[0]) if reading.places else None
        chances = [0.0, 0.0]
        for token, logp in answer.tokens:
            if (place := _option(token)) is not None:
                chances[place] += math.exp(logp)
        return chances[1] / sum(chances) if sum(chances) >= SLIVER else None

    @cached_property
    def _reader(self) -> YesNoReader:
        blank = Question("", "", "", "", "", "")
        return YesNoReader(Grammar(), Prompt(blank, (), _OPTIONS, _OPTIONS, _OPTIONS))

    def _yes_or_no(self, name: str, text: str, topic: Topic, reply: ReplyKey | None) -> FollowUp:
        return self._follow_up(name, self.questions.about(text, *topic), reply, _OPTIONS)

    def _follow_up(
        self, name: str, user: str, reply: ReplyKey | None, options: tuple[str, ...]
    ) -> FollowUp:
        messages = (Message(role="user", content=user),)
        return FollowUp(f"{self.mark}/{name}", self.spec.label, messages, reply, 0.0, options)


@lru_cache(4096)
def _option(token: str) -> int | None:
    return option_spelled(token, _OPTIONS)
