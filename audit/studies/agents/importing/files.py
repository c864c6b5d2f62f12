"""From log files to a log in the user's library."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from audit.errors import AuditError
from audit.i18n import tr, trn
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.importing import react, structured
from audit.studies.agents.importing.drafts import Draft, Place
from audit.studies.agents.importing.judging import settle_failures, settle_outcomes
from audit.studies.agents.importing.records import is_json
from audit.studies.agents.logs.library import LOGS, Log
from audit.tabular.encodings import whole_text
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
    told, drafts = [], []
    for path in paths:
        about, text = whole_text(path, encoding)
        told.append(about)
        drafts += _drafts_in(text, path)
    kept, left_out = _distinct(drafts)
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
    return [*told, *left_out, *failures, *outcomes, saved]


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
    """An episode that is there twice could be scored by a model that was fitted on it."""
    acted = [draft for draft in drafts if draft.steps]
    kept: dict[str, Draft] = {}
    for draft in acted:
        kept.setdefault(repr((draft.task, draft.opening, draft.steps)), draft)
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
                "Left out {count:,} episode that repeats another.",
                "Left out {count:,} episodes that repeat others.",
                repeated,
            )
        )
    return list(kept.values()), told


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
    return printable(text).strip()
