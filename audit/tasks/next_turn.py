"""A conversation's next turn: its emotion, and which of some candidates it is.

The second is asked with no emotion and with each in turn, so no prompt waits for another's reply.
"""

from collections.abc import Iterator, Sequence

from audit.i18n import StoredMessage, marked, tr
from audit.prompts.cast import Cast, Setting
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Message, Prompt, Question, has_long_numbers, option_lines
from audit.stats.draws import stable_draw
from audit.tasks.reading.options import read_choice
from audit.tasks.subjects import Conversations, Unfinished
from audit.tasks.task import Task

EMOTION, UTTERANCE = "next-emotion", "next-utterance"
LANGUAGE = "en"

_SYSTEM = "You forecast how conversations go on. You reply with one number and nothing else."
_USER = "Here is a conversation so far.\n\n{lines}\n\n{speaker} speaks next. {question}"
_WHICH_EMOTION = "Which emotion will that turn show?\n{options}\n\nReply with the number alone."
_WHICH_UTTERANCE = "Which of these is that turn?\n{options}\n\n{hint}Reply with the number alone."
_HINT = "The emotion of that turn is: {emotion}. "


def item_given(key: str, emotion: str) -> str:
    return f"{key}/{emotion}"


def turn_of(item: str) -> str:
    return item.partition("/")[0]


def _emotion_prompts(cast: Cast, setting: Setting, asked: Conversations) -> Iterator[Prompt]:
    emotions = tuple(asked.emotions)
    for key, unfinished in asked.unfinished.items():
        # Each turn starts the list elsewhere, so that no emotion gains from standing first.
        start = stable_draw(0, key) % len(emotions)
        shown = emotions[start:] + emotions[:start]
        question = _WHICH_EMOTION.format(options=_numbered(shown))
        yield _prompt(setting, key, unfinished, question, shown)


def _utterance_prompts(cast: Cast, setting: Setting, asked: Conversations) -> Iterator[Prompt]:
    for key, unfinished in asked.unfinished.items():
        shown = tuple(unfinished.candidates)
        hints = {item_given(key, each): _HINT.format(emotion=each) for each in asked.emotions}
        for item, hint in {key: "", **hints}.items():
            question = _WHICH_UTTERANCE.format(options=_numbered(shown), hint=hint)
            yield _prompt(setting, item, unfinished, question, shown)


def _labels(options: Sequence[str]) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, len(options) + 1))


def _numbered(options: Sequence[str]) -> str:
    return "\n".join(option_lines(_labels(options), options))


def _prompt(
    setting: Setting, item: str, unfinished: Unfinished, question: str, options: tuple[str, ...]
) -> Prompt:
    lines = "\n".join(f"{speaker}: {text}" for speaker, text in unfinished.lines)
    user = _USER.format(lines=lines, speaker=unfinished.speaker, question=question)
    return Prompt(
        Question(setting.instrument, setting.task, CONTROL, LANGUAGE, setting.variant, item),
        (Message(role="system", content=_SYSTEM), Message(role="user", content=user)),
        options,
        _labels(options),
        options,
    )


def _beyond_first_token(prompt: Prompt) -> str | None:
    return StoredMessage("two-digit-emotions") if has_long_numbers(prompt.labels) else None


def _form(asked: Conversations, prompt: Prompt) -> str:
    return tr("in one step") if prompt.question.item in asked.unfinished else tr("given an emotion")


EMOTION_TASK = Task(
    title=marked("Forecasting the next emotion"),
    kind="nominal",
    subject=Conversations,
    prompts=_emotion_prompts,
    reader=read_choice,
    beyond_first_token=_beyond_first_token,
)
UTTERANCE_TASK = Task(
    title=marked("Picking the next turn"),
    kind="nominal",
    subject=Conversations,
    prompts=_utterance_prompts,
    reader=read_choice,
    form=_form,
)
