"""One item of a questionnaire, rated on its scale."""

from collections.abc import Iterator

from audit.i18n import marked, tr
from audit.prompts.cast import Cast, Setting
from audit.prompts.prompt import Prompt, option_lines
from audit.tasks.reading.options import read_scale
from audit.tasks.subjects import Questionnaire
from audit.tasks.task import Task

KEY = "likert"


def _prompts(cast: Cast, setting: Setting, asked: Questionnaire) -> Iterator[Prompt]:
    for speaker in cast.speakers(setting):
        wording = asked.wordings[speaker.language]
        template, sections = asked.phrased(cast, speaker, KEY)
        for item, options in asked.instrument.items.items():
            section, emotion = item.split("/")
            labels, anchors = tuple(map(str, options)), tuple(wording.anchors(section))
            scale = option_lines(labels, anchors)
            user = template.format(
                scale="\n".join(reversed(scale) if setting.lists_from_top else scale),
                section=sections[section],
                emotion=wording.emotions[emotion],
            )
            question, messages = speaker.question(item), speaker.messages(user)
            yield Prompt(question, messages, tuple(options), labels, anchors)


def _form(asked: Questionnaire, prompt: Prompt) -> str:
    """Where sections have scales of their own, each is a form."""
    if not asked.wordings[prompt.question.language].scales:
        return tr("rating")
    return asked.instrument.sections[prompt.question.item.split("/")[0]].name.lower()


TASK = Task(
    title=marked("Likert"),
    kind="ordinal",
    subject=Questionnaire,
    prompts=_prompts,
    reader=read_scale,
    form=_form,
    answers=marked("Likert ratings"),
)
