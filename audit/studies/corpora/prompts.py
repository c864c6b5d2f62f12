"""The prompts that put a corpus's texts to a model."""

from collections.abc import Iterator

from audit.design.design import Setting, Study
from audit.errors import AuditError
from audit.prompts.library import CORPUS_WORDINGS
from audit.prompts.prompt import Prompt, Question, option_lines
from audit.stats.draws import stable_draw
from audit.studies.corpora.corpus import LABELS, RATING


class CorpusWriter:
    """Writes the prompts of one persona in one setting."""

    def __init__(self, study: Study, setting: Setting, persona: str) -> None:
        self._setting, self._persona = setting, persona
        self._code = study.language_of(persona, setting.language)
        self._system = study.system_message(persona, self._code)
        self._corpus = study.corpora[setting.instrument]
        self._wording = study.corpus_wordings[self._code]
        self._step = -1 if setting.variant == "reversed" else 1
        phrasing = setting.phrasing
        templates: dict[str, str] = getattr(self._wording, setting.task)
        if phrasing not in templates:
            raise AuditError(
                f"The {study.languages[self._code].name} wording for corpora lacks "
                f"{setting.task}.{phrasing}; fill that in, in "
                f"{CORPUS_WORDINGS.personal_path(self._code)}."
            )
        self._template = templates[phrasing]

    def prompts(self) -> Iterator[Prompt]:
        return self._ratings() if self._setting.task == RATING else self._labels()

    def _labels(self) -> Iterator[Prompt]:
        emotions = tuple(self._corpus.emotions)
        names = tuple(self._wording.names.get(emotion, emotion) for emotion in emotions)
        if len(set(names)) < len(names):  # two labels with one translation
            names = emotions
        for key, text in self._corpus.texts.items():
            # Each text starts the list elsewhere, so that no label gains from standing first.
            start = stable_draw(0, key) % len(names)
            shown = (names[start:] + names[:start])[:: self._step]
            user = self._template.format(labels=", ".join(shown), text=text.text)
            yield Prompt(self._question(key, LABELS), self._system, user, emotions, names, ())

    def _ratings(self) -> Iterator[Prompt]:
        options = tuple(self._corpus.scale or ())
        labels = tuple(map(str, options))
        for emotion in self._corpus.emotions:
            question, anchors = self._wording.ask(emotion, len(options))
            scale = "\n".join(option_lines(labels, anchors)[:: self._step])
            for key, text in self._corpus.texts.items():
                if emotion in text.counts:
                    user = self._template.format(question=question, scale=scale, text=text.text)
                    asked = self._question(key, emotion)
                    yield Prompt(asked, self._system, user, options, labels, anchors)

    def _question(self, key: str, question: str) -> Question:
        instrument, task, _, variant = self._setting
        return Question(instrument, task, self._persona, self._code, variant, f"{key}/{question}")
