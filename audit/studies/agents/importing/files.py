"""From log files to a log in the user's library."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from audit.errors import AuditError
from audit.i18n import tr, trn
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.importing import react, structured
from audit.studies.agents.importing.drafts import Draft, DraftStep, Place
from audit.studies.agents.importing.judging import settle_failures, settle_outcomes
from audit.studies.agents.importing.records import is_json
from audit.studies.agents.logs.library import LOGS, Log
from audit.tabular.encodings import COLOUR_CODE, whole_text
from audit.words import printable, some

MOST_BYTES = 100_000_000
MOST_STEPS = 50_000


def import_log(
    paths: Sequence[Path],
    name: str,
    markers: Sequence[str] = (),
    source: str | None = None,
    encoding: str | None = None,
    replace: bool = False,
) -> list[str]:
    """Returns what was read and chosen, in sentences. `markers` show that a step failed."""
    if LOGS.path(name).exists() and not replace:
        raise AuditError(
            tr("There is a log '{name}' already; choose another name, or replace it.", name=name)
        )
    _check_size(paths)
    told, by_file = [], []
    for path in paths:
        about, text = whole_text(path, encoding)
        told.append(about)
        by_file.append(_drafts_in(text, path))
    kept, left_out = _distinct([draft for own in by_file for draft in own])
    steps = [step for draft in kept for step in draft.steps]
    _check_steps(len(steps))
    outcomes = settle_outcomes(kept)
    used, failures = settle_failures(steps, [each.strip() for each in markers if each.strip()])
    episodes = [_episode(draft, number) for number, draft in enumerate(kept, 1)]
    credit = source or some([path.name for path in paths])
    LOGS.save(name, Log(name=name, source=printable(credit), markers=used, episodes=episodes))
    saved = trn(
        "Saved {count:,} episode as '{name}'.",
        "Saved {count:,} episodes as '{name}'.",
        len(episodes),
        name=name,
    )
    return [*told, *left_out, *_doubts(by_file, steps), *failures, *outcomes, saved]


def _check_size(paths: Sequence[Path]) -> None:
    size = sum(path.stat().st_size for path in paths if path.is_file())
    if size > MOST_BYTES:
        raise AuditError(
            tr(
                "The log holds {size:,.0f} MB, and the limit is {limit:,.0f} MB; import a sample "
                "of its episodes.",
                size=size / 1e6,
                limit=MOST_BYTES / 1e6,
            )
        )


def _check_steps(count: int) -> None:
    if count > MOST_STEPS:
        raise AuditError(
            tr(
                "The log holds {steps:,} steps, and the limit is {limit:,}; import a sample of its "
                "episodes.",
                steps=count,
                limit=MOST_STEPS,
            )
        )


def _drafts_in(text: str, path: Path) -> list[Draft]:
    if text.strip() and is_json(text, path):
        drafts = structured.episodes_in(text, path)
    else:
        drafts = react.episodes_in(text, partial(Place, path))
    if not any(draft.steps for draft in drafts):
        raise AuditError(
            tr(
                "{path} holds no steps; give JSON steps with 'action' and 'observation', chat "
                "messages, or ReAct text with 'Action:' lines.",
                path=path,
            )
        )
    return drafts


def _distinct(drafts: Sequence[Draft]) -> tuple[list[Draft], list[str]]:
    """An episode that is there twice could be scored by a model that was fitted on it.

    A log of requests holds each again at every step.
    """
    acted = [draft for draft in drafts if draft.steps]
    beginnings = [_beginnings(draft) for draft in acted]
    outgrown = {key for own in beginnings for key in own[:-1]}
    kept: dict[int, Draft] = {}
    for draft, own in zip(acted, beginnings, strict=True):
        if own[-1] not in outgrown:
            kept.setdefault(own[-1], draft)
    told = []
    if empty := len(drafts) - len(acted):
        told.append(
            trn(
                "Left out {count:,} episode without steps.",
                "Left out {count:,} episodes without steps.",
                empty,
            )
        )
    if repeated := len(acted) - len(kept):
        told.append(
            trn(
                "Left out {count:,} episode that repeats another, or its beginning.",
                "Left out {count:,} episodes that repeat others, or their beginnings.",
                repeated,
            )
        )
    return list(kept.values()), told


def _beginnings(draft: Draft) -> list[int]:
    """A key for each way in which a log of it could have stopped, and last for all of it."""
    keys = [hash((draft.task, draft.opening))]
    for step in draft.steps:
        for text in filter(None, (step.action.strip(), step.observation.strip())):
            keys.append(hash((keys[-1], text)))
    return keys


def _doubts(by_file: Sequence[list[Draft]], steps: Sequence[DraftStep]) -> Iterator[str]:
    ids = Counter(key for own in by_file for key in {draft.id for draft in own if draft.id})
    if shared := sum(files > 1 for files in ids.values()):
        yield trn(
            "{count:,} episode's id stands in several files, and each was read as an episode of "
            "its own; if one log was cut into files, join them first.",
            "{count:,} episodes' ids stand in several files, and each was read as an episode of "
            "its own; if one log was cut into files, join them first.",
            shared,
        )
    if silent := sum(not step.observation.strip() for step in steps):
        yield trn(
            "{count:,} step has no observation.", "{count:,} steps have no observation.", silent
        )


def _episode(draft: Draft, number: int) -> Episode:
    steps = [
        Step(
            action=_tidy(step.action),
            observation=_tidy(step.observation),
            failed=bool(step.failed),
            thought=_tidy(step.thought),
        )
        for step in draft.steps
    ]
    return Episode(
        id=_tidy(draft.id) or str(number),
        task=_tidy(draft.task),
        opening=_tidy(draft.opening),
        steps=steps,
        success=draft.success,
    )


def _tidy(text: str) -> str:
    return printable(re.sub(COLOUR_CODE, "", text)).strip()
