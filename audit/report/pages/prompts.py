"""The prompts, as they were sent."""

from collections.abc import Iterator

from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.report import terms
from audit.report.blocks import Block, Heading, Text, Verbatim, entries
from audit.report.reporting import Report
from audit.report.scope import Scope, table
from audit.tasks.registry import task_of


def prompts(report: Report) -> Iterator[Block]:
    scope = report.scope
    yield Text(
        tr(
            "A prompt is a persona's system message followed by a question. Here is every system "
            "message, and one question of each form, as sent; the tables give what changes between "
            "items. The audit file holds every prompt."
        ),
        "note",
    )
    asked = [each for each in scope.results.contents.prompts.values() if not each.intervention]
    for code, language in scope.design.cast.languages.items():
        own = [prompt for prompt in asked if prompt.question.language == code]
        if not own:
            continue
        yield Heading(f"{language.name} ({language.provenance})")
        systems = {prompt.question.persona: prompt.system for prompt in own}
        rows = [entries(scope.persona_name(persona), text) for persona, text in systems.items()]
        caption = tr("System messages in {language}.", language=language.name)
        yield table(caption, [tr("Persona"), tr("Message")], rows, stretch=(1,))
        examples = {_title(scope, prompt): prompt for prompt in reversed(own)}
        for title in sorted(examples):
            yield Verbatim(title, examples[title].turns, code)
        for study, its_scope in report.studies:
            yield from study.wording(its_scope, code)


def _title(scope: Scope, prompt: Prompt) -> str:
    task, subject = task_of(prompt), scope.design.subjects[prompt.question.instrument]
    return tr(
        "{instrument}, {form}; {wording}",
        instrument=subject.name,
        form=task.form(subject, prompt) if task.form else tr(task.title),
        wording=terms.variant_name(prompt.question.variant).lower(),
    )
