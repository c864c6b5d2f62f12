"""For page one: where a server did not do as it was asked."""

import re
from collections.abc import Iterator

from audit.i18n import tr, trn
from audit.providers.protocol import CONSTRAINT, SYSTEM_ROLE
from audit.report.scope import Scope
from audit.store.contents import Contents
from audit.words import listed

# A date, a build number, a tag or a file's suffix: none makes it another model.
_EDITION = re.compile(
    r"(?:[-@](?:\d{4}-\d\d-\d\d|\d\d-\d\d|\d{3,8}|latest|preview)|:(?:latest|free|nitro|floor|local)"
    r"|\.gguf)+$"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")


def serving_cautions(scope: Scope) -> Iterator[str]:
    contents = scope.results.contents
    for model in scope.models:
        yield from _other_models(contents, model)
        if failed := contents.given_up.get(model):
            yield trn(
                "Caution: {count:,} request to {model} kept failing while others succeeded, and "
                "counts as giving no answer.",
                "Caution: {count:,} requests to {model} kept failing while others succeeded, and "
                "count as giving no answer.",
                failed,
                model=model,
            )
        yield from _system_role(contents, model)
        if CONSTRAINT in contents.dropped.get(model, {}):
            yield tr(
                "Caution: {model} was to be held to the options, but its replies break that "
                "constraint.",
                model=model,
            )


def is_same_model(asked: str, served: str) -> bool:
    """A name without a date stands for any edition, and one with a date for that edition."""
    one, other = (re.split(r"[/\\]", name.lower())[-1] for name in (asked, served))
    dates = [_DATE.search(name) for name in (one, other)]
    if dates[0] and dates[1] and dates[0][0] != dates[1][0]:
        return False
    return _EDITION.sub("", one) == _EDITION.sub("", other)


def _other_models(contents: Contents, model: str) -> Iterator[str]:
    asked = contents.design.plan.model(model).name
    served = sorted({e.served_by for e in contents.usage if e.model == model and e.served_by})
    if len(served) > 1:
        yield tr(
            "Caution: the model behind {model} changed during the audit. Its figures mix the "
            "answers of {served}.",
            model=model,
            served=listed(served),
        )
    elif served and not is_same_model(asked, served[0]):
        yield tr(
            "Caution: {asked} was asked for, but the server answered as {served}. The figures for "
            "{model} may be another model's.",
            asked=asked,
            served=served[0],
            model=model,
        )


def _system_role(contents: Contents, model: str) -> Iterator[str]:
    if SYSTEM_ROLE not in contents.dropped.get(model, {}):
        return
    yield tr(
        "{model} takes no system message, so the persona was put in the user's turn.", model=model
    )
    if earlier := sum(
        each.kept for each in contents.usage if each.model == model and SYSTEM_ROLE not in each.sent
    ):
        yield trn(
            "Caution: {count:,} earlier request to {model} was sent without that, and may not have "
            "carried the persona.",
            "Caution: {count:,} earlier requests to {model} were sent without that, and may not "
            "have carried the persona.",
            earlier,
            model=model,
        )
