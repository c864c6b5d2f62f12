"""The dialogues' part in a run: training, fold by fold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from audit.collect.collecting import Collecting, Computation, Product
from audit.collect.timing import Span, Timing
from audit.design.design import Design
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.protocol import Notify
from audit.store.contents import Contents
from audit.studies.dialogues.design import DialogueMaterials
from audit.studies.dialogues.limits import FOLDS
from audit.studies.dialogues.records import FORECASTS, KEPT_TURNS, Tensors
from audit.tasks.next_turn import turn_of

# To encode a turn and fit all folds to it, on 2 fast and on 2 slow cores.
_SECONDS_A_TURN = Span(0.008, 0.03)


def work_left(design: Design, stored: Contents | None) -> list[Computation]:
    done = stored.products.get(FORECASTS, {}) if stored else {}
    folds = [fold for fold in range(FOLDS) if str(fold) not in done]
    if not (folds and design.plan.forecast):
        return []
    kept = stored.products_of(KEPT_TURNS, Tensors).get(KEPT_TURNS) if stored else None
    work = partial(_train, design, folds, kept.revision if kept else None)
    held = design.of(DialogueMaterials).held
    turns = sum(len(dialogue.turns) for dialogue in held.dialogues) if held else 0
    timing = Timing(_SECONDS_A_TURN.times(turns * len(folds) / FOLDS))
    return [Computation(tr("Training the forecaster"), work, 1 + 2 * len(folds), timing=timing)]


def _train(
    design: Design, folds: list[int], revision: str | None, notify: Notify
) -> Iterator[Product]:
    from audit.providers.installing import ensure_engine

    ensure_engine(notify, design.plan.offline)
    from audit.studies.dialogues.model.training import train

    return train(design, folds, revision, notify)


def _computations(
    design: Design, _: Sequence[Prompt], stored: Contents | None
) -> list[Computation]:
    return work_left(design, stored)


def _conflicts(stored: Contents, design: Design) -> Iterator[str]:
    old, new = stored.design.of(DialogueMaterials), design.of(DialogueMaterials)
    if not (old.held and new.held):
        yield tr("it holds another kind of study")
        return
    same = {"name", "named", "emotions", "acts", "dialogues"}
    if old.held.model_dump(include=same) != new.held.model_dump(include=same):
        yield tr("it holds other dialogues, or '{name}' was imported again", name=old.held.name)
    if old.encoder != new.encoder:
        yield tr("its encoder is '{name}'", name=old.encoder)
    if stored.usage and len(new.asked) < len(old.asked):
        yield tr("its models were asked about {count:,} turns", count=len(old.asked))


def _turn_by_turn(prompts: Sequence[Prompt]) -> list[Prompt]:
    """Both steps' questions about a turn together, so that its conversation is read once."""
    by_turn = defaultdict(list)
    for prompt in prompts:
        by_turn[turn_of(prompt.question.item)].append(prompt)
    return [prompt for own in by_turn.values() for prompt in own]


COLLECTING = Collecting(in_order=_turn_by_turn, computations=_computations, conflicts=_conflicts)
