"""What has changed in a preregistered audit since it was registered."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from audit.i18n import day, marked, tr, trn
from audit.report.blocks import Block, Text, Verbatim, entries
from audit.report.scope import table
from audit.store.contents import Contents, Version
from audit.version import __version__
from audit.words import opening, sentences

ONLY_A_REGISTRY = marked(
    "The date comes from the auditor's own computer. Only a registry such as OSF can vouch for it."
)
_MOST_SHOWN = 300
# So deep is a copy named, as in materials.questionnaires.instruments.isear.hypotheses.
_DEEPEST = 5


class Change(NamedTuple):
    """A change since preregistration.

    `before` and `after` are JSON; both are empty for a changed document, such as a questionnaire.
    """

    version: Version
    key: str
    before: str = ""
    after: str = ""


def changes_since_registration(contents: Contents) -> Iterator[Change]:
    for earlier, later in pairwise(contents.versions):
        old, new = (_by_label(version.fields["plan"]) for version in (earlier, later))
        for key, before, after in _differences(old, new, ()):
            yield Change(later, ".".join(key), _shown(before), _shown(after))
        # A copy that comes or goes follows from a change of the plan, which is listed.
        copies = [
            key[:_DEEPEST]
            for key, before, after in _differences(earlier.fields, later.fields, ())
            if key[0] != "plan" and (None not in (before, after) or len(key) >= _DEEPEST)
            if not _is_a_translation_or_name(key, before, after)
        ]
        yield from (Change(later, ".".join(key)) for key in dict.fromkeys(copies))


def registration_statement(contents: Contents) -> Iterator[str]:
    """The statement on preregistration and later changes, for page one and the method."""
    if not contents.registration:
        return
    changes = list(changes_since_registration(contents))
    late = sum(change.version.after_replies for change in changes)
    yield sentences(
        tr("This audit was preregistered on {date}.", date=day(contents.versions[0].saved)),
        tr(ONLY_A_REGISTRY),
        trn(
            "The audit has had {count} change since it was preregistered (changes made after "
            "replies had been collected: {late}). The full report lists the change.",
            "The audit has had {count} changes since it was preregistered, {late} of them after "
            "replies had been collected. The full report lists the changes.",
            len(changes),
            late=late,
        )
        if changes
        else tr("The plan and materials have not changed since the preregistration."),
    )


def changes_chapter(contents: Contents) -> Iterator[Block]:
    assert contents.registration
    registered, checksum = contents.registration
    yield Text(
        sentences(
            tr("This audit was preregistered on {date}.", date=day(contents.versions[0].saved)),
            tr(ONLY_A_REGISTRY),
            tr("Check that the registry's copy of the preregistration has the checksum below."),
        )
    )
    yield Verbatim(tr("SHA-256 checksum of the registered plan and materials"), checksum)
    if registered != __version__:
        yield Text(
            tr(
                "The audit was registered with version {then} of this app, and analysed with "
                "version {now}. The app's changelog lists any rule that changed between the two "
                "versions.",
                then=registered,
                now=__version__,
            )
        )
    rows = [
        entries(
            day(change.version.saved),
            tr("After") if change.version.after_replies else tr("Before"),
            change.key,
            change.before or tr("The registered copy"),
            change.after or tr("Another copy"),
        )
        for change in changes_since_registration(contents)
    ]
    if not rows:
        yield Text(tr("The plan and materials have not changed since the preregistration."))
        return
    columns = [tr("Date"), tr("Before or after replies"), tr("What"), tr("Was"), tr("Became")]
    yield table(tr("Every change since the preregistration."), columns, rows, stretch=(2, 3, 4))


def _by_label(plan: dict[str, Any]) -> dict[str, Any]:
    """The plan with its models keyed by label, so that a change names its model."""
    return plan | {"models": {model["label"]: model for model in plan["models"]}}


def _differences(
    before: Any, after: Any, key: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from _differences(before.get(name), after.get(name), (*key, name))
    elif _without_unset(before) != _without_unset(after):
        yield key, before, after


def _without_unset(value: Any) -> Any:
    """A later release stores its new keys as unset, which is no change."""
    if isinstance(value, dict):
        return {name: _without_unset(own) for name, own in value.items() if own is not None}
    return list(map(_without_unset, value)) if isinstance(value, list) else value


def _is_a_translation_or_name(key: tuple[str, ...], before: Any, after: Any) -> bool:
    """Whether a change is only a language's wording added or removed, or a placebo's name."""
    is_added = None in (before, after) and key[2] in ("wordings", "rewordings", "chats")
    return (is_added and len(key) == _DEEPEST) or (key[0] == "personas" and ":" in key[1])


def _shown(value: Any) -> str:
    if value is None:
        return tr("Not set")
    if isinstance(value, dict):
        value = {name: own for name, own in value.items() if own}
    return opening(json.dumps(value, ensure_ascii=False), _MOST_SHOWN)
