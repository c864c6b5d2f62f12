"""What a run computes on this machine after the asking: trained rulers, and activations."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from audit.collect.dispatch import Stopped
from audit.collect.progress import Progress, State
from audit.design.design import Study
from audit.design.plan import corpus_options
from audit.errors import AuditError
from audit.prompts.prompt import Prompt
from audit.providers.protocol import Notify
from audit.providers.spec import ModelSpec
from audit.providers.weights import engine_installed
from audit.store.contents import Activation, Contents
from audit.store.writer import Writer
from audit.studies.corpora.corpus import corpus_names, load_corpus
from audit.studies.corpora.ruler import encoder_for
from audit.studies.probes.library import fits, load_matching


class Chore:
    """It reports its progress like a model, under a label of its own, and has no cells."""

    def __init__(self, label: str, work: Callable[[Notify], None]) -> None:
        self._label, self._work = label, work
        self._state: State = "queued"
        self._message = ""
        self.problem: AuditError | None = None

    @property
    def complete(self) -> bool:
        return self._state == "done"

    def progress(self) -> Progress:
        return Progress(self._label, self._state, 0, 0, float(self.complete), self._message)

    async def do(self, stopping: Callable[[], bool]) -> None:
        def notify(message: str) -> None:
            self._message = message
            if stopping():
                raise Stopped

        self._state = "running"
        try:
            notify("")
            await asyncio.to_thread(self._work, notify)
        except AuditError as problem:
            self.problem, self._message = problem, str(problem)
            self._state = "stopped" if isinstance(problem, Stopped) else "paused"
        else:
            self._state, self._message = "done", ""


def chores_left(
    study: Study, prompts: Sequence[Prompt], stored: Contents | None, writer: Writer
) -> Iterator[Chore]:
    for key, corpus in study.corpora.items():
        options, kept = corpus_options(study.plan, key), stored and stored.rulers.get(key)
        encoder = encoder_for(corpus, options)
        if options.trained and not (kept and kept.encoder == encoder and kept.fits(corpus)):
            if not engine_installed():
                raise AuditError(
                    f"Training a ruler on '{key}' takes the built-in engine; in the project's "
                    "folder, run pip install '.[builtin]', or set trained = false."
                )
            yield Chore(f"Trained ruler for {key}", partial(_train, study, key, encoder, writer))
    known = stored.activations if stored else {}
    rated = [prompt for prompt in prompts if prompt.question.task == "likert"]
    for name, card in study.probes.items():
        for model in (each for each in study.plan.models if card.engaging and fits(card, each)):
            if unread := [p for p in rated if (name, model.label, p.id) not in known]:
                work = partial(_read_activations, study, name, model, unread, writer)
                yield Chore(f"Inside {model.label}, by {name}", work)


def _train(study: Study, key: str, encoder: str, writer: Writer, notify: Notify) -> None:
    from audit.studies.corpora.training import train_ruler

    audited = study.corpora[key]
    whole = load_corpus(key) if key in corpus_names() else audited
    if (whole.emotions, whole.scale) != (audited.emotions, audited.scale):
        whole = audited  # another corpus has taken its name since
    writer.save_ruler(key, train_ruler(audited, whole, encoder, study.plan.offline, notify))


def _read_activations(
    study: Study,
    name: str,
    model: ModelSpec,
    prompts: Sequence[Prompt],
    writer: Writer,
    notify: Notify,
) -> None:
    from audit.studies.probes.reading import at_answering

    probes = load_matching(study.probes[name])
    rows = at_answering(probes, prompts, model.think, study.plan.offline, notify)
    writer.save_activations(
        {(name, model.label, p.id): Activation(*row) for p, row in zip(prompts, rows, strict=True)}
    )
