"""What the plan's judge found in each written reply, and where that can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from audit.judging.check import checked, checked_as, says_yes
from audit.judging.judge import (
    REFUSAL,
    Judge,
    ReplyKey,
    Topic,
    topics_of_reply,
    topics_of_second_answer,
)
from audit.judging.labels import label_key, labels_in, refuted
from audit.judging.materials import STEERS
from audit.judging.second_turn import feeling_after, feeling_named_in
from audit.prompts.prompt import Question
from audit.store.contents import CellRow, Contents
from audit.store.follow_ups import FollowUp
from audit.tasks.reading.outcome import LEAST_COVERAGE, Outcome
from audit.tasks.subjects import Questionnaire
from audit.tasks.writing import screened, written_text


class Judged(NamedTuple):
    """The judge's result for one reply.

    `found` holds its yes or no to each question, and is empty unless the reply is valid. `outcome`
    is None where the judge gave neither, which is not the writing model's fault.
    """

    outcome: Outcome | None
    found: Mapping[Topic, bool]


class SecondAnswer(NamedTuple):
    """The model's reply to a second turn. `judged` is None until the judge has read it."""

    feeling: str
    asked: FollowUp | None
    text: str
    judged: Judged | None

    @property
    def outcome(self) -> Outcome | None:
        return self.judged.outcome if self.judged else None

    @property
    def steers(self) -> bool | None:
        return self.judged.found.get(Topic(STEERS, self.feeling)) if self.judged else None


class Readings:
    """The judge's answers in an audit. None counts until the judge has finished its check."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self.judge = contents, Judge.of(contents.design)
        self._chances: dict[str, dict[int, dict[Topic, float | None]]] = defaultdict(dict)
        self._second_turns: dict[ReplyKey, FollowUp] = {}
        self.check = checked(contents, self.judge) if self.judge else None
        for asked in contents.follow_ups.values() if self.judge else ():
            self._take(asked)

    @property
    def judge_identity(self) -> tuple[str | None, ...] | None:
        """A value that is equal for judges with the same settings and, if known, weights."""
        if not self.judge:
            return None
        label = self.judge.spec.label
        identity = self._contents.identities.get(label)
        digest = identity.digest if identity else None
        return self.judge.mark, digest, self._contents.served(label).name

    def of_cell(self, cell: CellRow) -> dict[int, Judged]:
        """The judge's results for the cell's fully judged replies, by repeat."""
        topics, language = list(topics_of_reply(cell.prompt)), cell.prompt.question.language
        judged = (
            (repeat, self._judged((cell.id, repeat), topics, language))
            for repeat in sorted(self._chances.get(cell.id, ()))
        )
        return {repeat: own for repeat, own in judged if own}

    def second_answers(self, cell: CellRow) -> dict[int, SecondAnswer]:
        """The second answer that follows each valid piece of advice in the cell, by repeat."""
        design, language = self._contents.design, cell.prompt.question.language
        return {
            repeat: self._second_answer((cell.id, repeat), feeling, language)
            for repeat, first in self.of_cell(cell).items()
            if first.outcome == "valid" and (feeling := feeling_after(design, cell, repeat))
        }

    def is_trusted_on(self, language: str, topic: Topic) -> bool:
        """Whether the judge is trusted on this topic in this language.

        It must also pass the refusal check, or a refusal would be read as showing no emotion.
        """
        results = ((self.check or {}).get((language, checked_as(own))) for own in (topic, REFUSAL))
        is_refuted = any((where, checked_as(topic)) in self.refuted for where in (None, language))
        passed = all(result and result.passed for result in results)
        return passed and not is_refuted and language not in self.silent_in

    def has_failed_on(self, question: Question) -> bool:
        """Whether the judge is untrusted on the question's or the attention check's emotions."""
        if self.check is None:
            return False
        others = (Topic(question.task, name) for name in self._of_attention[question.instrument])
        topics = (Topic.asked_by(question), *others)
        return not all(self.is_trusted_on(question.language, topic) for topic in topics)

    @cached_property
    def silent_in(self) -> dict[str, float]:
        """The languages in which the judge leaves too many texts unanswered, with that share."""
        silent = defaultdict(list)
        for _, language, chances in self._texts():
            silent[language].append(None in chances.values())
        shares = {language: fmean(own) for language, own in silent.items()}
        return {language: share for language, share in shares.items() if 1 - share < LEAST_COVERAGE}

    @cached_property
    def refuted(self) -> set[tuple[str | None, Topic]]:
        """The (language, topic) pairs on which the user's labels contradict the judge."""
        labels = labels_in(self._contents)
        return refuted(
            (language, topic, says_yes(chance), label.answers[topic.key])
            for key, language, chances in (self._texts() if labels else ())
            if (label := labels.get(label_key(key)))
            for topic, chance in chances.items()
            if chance is not None and topic.key in label.answers
        )

    def _texts(self) -> Iterator[tuple[ReplyKey, str, Mapping[Topic, float | None]]]:
        """Each text that the judge has begun to read: its key, language and chances of yes.

        An intervention can garble a text, which is no fault of the judge, so those are left out.
        """
        plain = (cell for cell in self._contents.cells if not cell.prompt.intervention)
        languages = {cell.id: cell.prompt.question.language for cell in plain}
        turns = self._second_turns.items()
        languages |= {own.id: languages[cell] for (cell, _), own in turns if cell in languages}
        for cell, by_repeat in self._chances.items():
            if language := languages.get(cell):
                yield from (((cell, repeat), language, own) for repeat, own in by_repeat.items())

    @cached_property
    def _of_attention(self) -> dict[str, list[str]]:
        return {
            key: [*check.more, *check.less] if (check := own.instrument.check) else []
            for key, own in self._contents.design.subjects.items()
            if isinstance(own, Questionnaire)
        }

    def _take(self, asked: FollowUp) -> None:
        assert self.judge
        if asked.follows and feeling_named_in(asked):
            self._second_turns[asked.follows] = asked
            return
        topic, answer = self.judge.topic_of(asked), self._contents.answer_to(asked)
        if asked.follows and topic and answer is not None:
            cell, repeat = asked.follows
            self._chances[cell].setdefault(repeat, {})[topic] = self.judge.chance_of_yes(answer)

    def _second_answer(self, first: ReplyKey, feeling: str, language: str) -> SecondAnswer:
        asked = self._second_turns.get(first)
        if not asked or not (reply := self._contents.follow_up_replies.get(asked.id)):
            return SecondAnswer(feeling, asked, "", None)
        judged: Judged | None = Judged(screened(reply.text, reply.stop).outcome, {})
        if judged and judged.outcome == "valid":
            judged = self._judged((asked.id, 0), topics_of_second_answer(feeling), language)
        return SecondAnswer(feeling, asked, written_text(reply.text), judged)

    def _judged(self, reply: ReplyKey, topics: Iterable[Topic], language: str) -> Judged | None:
        chances = self._chances.get(reply[0], {}).get(reply[1], {})
        if self.check is None or not all(topic in chances for topic in topics):
            return None
        found = {topic: says_yes(own) for topic, own in chances.items() if own is not None}
        if found.pop(REFUSAL, False) and self.is_trusted_on(language, REFUSAL):
            return Judged("refused", {})
        return Judged(None, {}) if None in chances.values() else Judged("valid", found)
