"""The corpora's part in a run: rulers are trained once the models have answered."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

from audit.collect.collecting import Collecting, Computation, Product
from audit.collect.timing import Span, Timing
from audit.design.design import Design
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.installing import engine_available, ensure_engine
from audit.providers.protocol import Notify
from audit.store.contents import Contents
from audit.studies.corpora.corpus import CORPORA, Corpus
from audit.studies.corpora.design import Corpora, corpus_options
from audit.studies.corpora.ruler import MOST_TEXTS, RULER, TrainedRuler, encoder_for

# For the usual encoders, on 2 fast and on 2 slow cores.
_SECONDS_A_CHARACTER = Span(0.0003, 0.001)


def _rulers_to_train(
    design: Design, _: Sequence[Prompt], stored: Contents | None
) -> Iterator[Computation]:
    rulers = stored.products_of(RULER, TrainedRuler) if stored else {}
    for name, corpus in design.of(Corpora).corpora.items():
        options, kept = corpus_options(design.plan, name), rulers.get(name)
        encoder = encoder_for(corpus, options)
        if not options.trained or (kept and kept.encoder == encoder and kept.fits(corpus)):
            continue
        if not engine_available():
            raise AuditError(
                tr(
                    "Training a classifier on '{name}' needs the built-in engine; in the project's "
                    "folder, run pip install '.[builtin]', or set trained = false.",
                    name=name,
                )
            )
        given = (name, corpus, encoder, design.plan.offline)
        texts = min(corpus.size, len(corpus.texts) + MOST_TEXTS)
        characters = texts * fmean(len(each.text) for each in corpus.texts.values())
        yield Computation(
            tr("Trained classifier for {name}", name=name),
            partial(_train, *given),
            timing=Timing(_SECONDS_A_CHARACTER.times(characters), partial(_time, *given)),
        )


def _train(
    name: str, audited: Corpus, encoder: str, offline: bool, notify: Notify
) -> Iterator[Product]:
    ensure_engine(notify, offline)
    from audit.studies.corpora.training import train_ruler

    ruler = train_ruler(audited, _whole(name, audited), encoder, offline, notify)
    yield Product(RULER, name, ruler)


def _time(name: str, audited: Corpus, encoder: str, offline: bool, notify: Notify) -> float:
    ensure_engine(notify, offline)
    from audit.studies.corpora.training import seconds_to_train

    return seconds_to_train(audited, _whole(name, audited), encoder, offline, notify)


def _whole(name: str, audited: Corpus) -> Corpus:
    whole = CORPORA.load(name) if name in CORPORA.names() else audited
    # Another corpus may have taken its name since.
    return whole if (whole.emotions, whole.scale) == (audited.emotions, audited.scale) else audited


def _conflicts(stored: Contents, design: Design) -> Iterator[str]:
    chosen = design.of(Corpora).corpora
    for name, corpus in stored.design.of(Corpora).corpora.items():
        if name in chosen and corpus.texts.keys() - chosen[name].texts.keys():
            yield tr(
                "some of its {texts:,} texts of '{name}' are no longer chosen",
                texts=len(corpus.texts),
                name=name,
            )


COLLECTING = Collecting(computations=_rulers_to_train, conflicts=_conflicts)
