"""What a model represents along its directions: in a text, in a conversation, and as it answers."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers import weights
from audit.providers.protocol import Notify
from audit.providers.spec import ModelSpec
from audit.studies.probes.card import ProbeCard
from audit.studies.probes.directions import Array
from audit.studies.probes.library import Probes, check_revision
from audit.studies.probes.turns import Turn, turns_in
from audit.words import in_words

if TYPE_CHECKING:
    from audit.studies.probes.residual import OpenModel

MOST_SHOWN = 200
LEAST_TURNS = 2
MOST_TURNS = 200
# A change is sharp when it is larger than this share of those between two texts of one emotion.
USUAL_SHARE = 0.95

_PROMPTS_AT_ONCE = 48


class HeatMap(NamedTuple):
    """`scores` is by token and emotion. `left_out` counts the tokens beyond those shown."""

    tokens: list[str]
    scores: Array
    left_out: int


class Trajectory(NamedTuple):
    """`scores` is by turn and emotion, and `sharp` holds the turns that differ from the last."""

    turns: list[Turn]
    scores: Array
    sharp: list[int]
    left_out: int


def open_model(
    card: ProbeCard, offline: bool, notify: Notify, spec: ModelSpec | None = None
) -> "OpenModel":
    """Load the card's model. With a `spec`, it computes as when it answers in an audit."""
    folder, revision = weights.locate(card.model, offline, notify)
    check_revision(card, revision)
    from audit.studies.probes.residual import OpenModel

    return OpenModel.of(folder, spec) if spec else OpenModel(folder, card.model)


def heat_map(probes: Probes, model: "OpenModel", text: str) -> HeatMap:
    if not text.strip():
        raise AuditError(tr("There is nothing to read; type or paste a text."))
    tokens = model.tokens_of(text.strip())
    shown = tokens[: MOST_SHOWN + 1]
    ((_, stream),) = model.streams([shown], [probes.card.layer])
    # A character can take several tokens, and is shown at its last.
    words: list[str] = []
    start = 1
    for end in range(2, len(shown) + 1):
        word = model.tokenizer.decode(shown[start:end])
        partial = word.endswith("\ufffd") and end - start < 4
        words.append("…" if partial else word)
        start = start if partial else end
    return HeatMap(words, probes.directions.scores(stream[0]), len(tokens) - len(shown))


def trajectory(probes: Probes, model: "OpenModel", log: str) -> Trajectory:
    """Score each turn of a conversation by itself, as the directions' own texts were read."""
    every = turns_in(log)
    if len(every) < LEAST_TURNS:
        raise AuditError(
            tr(
                "A conversation needs {least} turns or more; put each turn on a separate line.",
                least=in_words(LEAST_TURNS),
            )
        )
    turns = every[:MOST_TURNS]
    sequences = model.sequences_of([turn.text for turn in turns])
    states, _ = model.mean_states(sequences, [probes.card.layer])
    scores = probes.directions.scores(states[:, 0])
    steps = np.linalg.norm(np.diff(scores, axis=0), axis=1)
    sharp = np.flatnonzero(steps > _usual_change(probes)) + 1
    return Trajectory(turns, scores, sharp.tolist(), len(every) - len(turns))


def _usual_change(probes: Probes) -> float:
    scores, changes = probes.directions.scores(probes.states), []
    order = sorted(range(len(scores)), key=probes.labels.__getitem__)
    for _, places in groupby(order, probes.labels.__getitem__):
        changes.append(np.linalg.norm(np.diff(scores[list(places)], axis=0), axis=1))
    return float(np.quantile(np.concatenate(changes), USUAL_SHARE))


def at_answering(
    probes: Probes, prompts: Sequence[Prompt], spec: ModelSpec, offline: bool, notify: Notify
) -> list[list[float]]:
    """The engaging and the disengaging direction at each prompt's last token."""
    from audit.studies.probes.split import SplitModel

    card = probes.card
    model = open_model(card, offline, notify, spec)
    sides = [probes.directions.towards(side) for side in (card.engaging, card.disengaging)]
    split, onto = SplitModel(model, card.layer), np.stack(sides) / card.norm
    rows: list[list[float]] = []
    for start in range(0, len(prompts), _PROMPTS_AT_ONCE):
        notify(tr("Read {done:,} of {total:,} prompts", done=start, total=len(prompts)))
        batch = [p.with_system(spec.system) for p in prompts[start : start + _PROMPTS_AT_ONCE]]
        rows += (split.streams(list(map(model.encode, batch))).numpy() @ onto.T).tolist()
    return rows
