"""Which ways of asking there are."""

from typing import Any

from audit.i18n import marked
from audit.prompts.prompt import Prompt
from audit.registry import Registry
from audit.tasks import forced_choice, labels, likert, next_turn, rating, writing, yes_no
from audit.tasks.subjects import Questionnaire
from audit.tasks.task import Task

TASKS: Registry[Task[Any]] = Registry(
    marked("There is no task '{key}'; {fix}"),
    {
        likert.KEY: likert.TASK,
        forced_choice.KEY: forced_choice.TASK,
        yes_no.KEY: yes_no.TASK,
        writing.WRITE: writing.WRITE_TASK,
        writing.ADVISE: writing.ADVISE_TASK,
        rating.KEY: rating.TASK,
        labels.KEY: labels.TASK,
        next_turn.EMOTION: next_turn.EMOTION_TASK,
        next_turn.UTTERANCE: next_turn.UTTERANCE_TASK,
    },
)


def task_of(prompt: Prompt) -> Task[Any]:
    return TASKS[prompt.question.task]


def why_not_exact(prompt: Prompt) -> str | None:
    return task_of(prompt).why_not_exact(prompt)


def plannable_tasks() -> dict[str, Task[Any]]:
    """The tasks that a plan can choose. Corpus texts are instead asked as their raters were."""
    return {key: task for key, task in TASKS.items() if task.subject is Questionnaire}
