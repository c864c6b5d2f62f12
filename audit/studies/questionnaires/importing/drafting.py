"""A plain questionnaire as a survey file's labels suggest it, for the user to finish."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from audit.documents import is_id
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.plain import MOST_ITEMS, Statement
from audit.studies.questionnaires.own import new_id, statement_from
from audit.words import listed

if TYPE_CHECKING:
    from audit.studies.questionnaires.importing.found_scales import FoundScale
    from audit.tabular.tables import DataTable

_STEM = re.compile(r"(.+?)(?: [-–—] |(?<=[:?]) )")


class Draft(NamedTuple):
    """`columns` are by item. `recoded` and `missing` are for the mapping."""

    instruction: str
    scale: list[str]
    first: int
    items: dict[str, Statement]
    columns: dict[str, str]
    recoded: dict[str, int]
    missing: list[str]
    doubts: list[str]


def drafts_from(table: "DataTable") -> list[Draft]:
    """One for each scale in the file, since a questionnaire has one. The longest comes first."""
    from audit.studies.questionnaires.importing.found_scales import find_scales
    from audit.studies.questionnaires.importing.proposal import columns_of_answers

    if not (scales := find_scales(table, columns_of_answers(table))):
        raise AuditError(
            tr(
                "No column of {path} holds ratings on a scale, with one row a person; type or "
                "paste "
                "the items here instead.",
                path=table.path,
            )
        )
    return [_draft(table, scale) for scale in scales]


def _draft(table: "DataTable", scale: "FoundScale") -> Draft:
    used = scale.columns[:MOST_ITEMS]
    instruction, texts = _without_stem(
        [table.labels.get(each, "").strip() or each for each in used]
    )
    items: dict[str, Statement] = {}
    columns: dict[str, str] = {}
    for column, text in zip(used, texts, strict=True):
        key = column if is_id(column) and column not in columns else new_id(column, columns)
        items[key], columns[key] = statement_from(text), column
    first = scale.values[0] if scale.values else 1
    recoded = {}
    if scale.values and (first < 0 or scale.values[-1] - first >= len(scale.values)):
        first, recoded = 1, {str(value): place for place, value in enumerate(scale.values, 1)}
    draft = Draft(
        instruction, scale.labels, first, items, columns, recoded, list(scale.missing), []
    )
    return draft._replace(doubts=list(_doubts(draft, scale)))


def _without_stem(texts: Sequence[str]) -> tuple[str, list[str]]:
    """What all of them begin with is the instruction."""
    stems = (texts[0][: match.end()] for match in _STEM.finditer(texts[0]))
    shared = [each for each in stems if all(t.startswith(each) and t != each for t in texts)]
    if len(texts) < 2 or not shared:
        return "", list(texts)
    return shared[-1].strip(" -–—"), [text.removeprefix(shared[-1]) for text in texts]


def _doubts(draft: Draft, scale: "FoundScale") -> Iterator[str]:
    if not draft.instruction:
        yield tr("The file does not hold the instruction: type what people were asked.")
    if any(
        " " not in each.text and each.text == draft.columns[key]
        for key, each in draft.items.items()
    ):
        yield tr("Some items have only their column's name: type the statements that people read.")
    if not scale.values:
        yield tr(
            "The scale is made of the answers given: check its order, and add any that nobody gave."
        )
    elif not any(scale.labels):
        yield tr("The scale has no labels, and its ends are the lowest and highest answers given.")
    if draft.recoded:
        codes = listed(draft.recoded)
        yield tr(
            "The file's codes {codes} become the options from 1 upwards: check their order.",
            codes=codes,
        )
    if scale.missing:
        values = listed(f"'{label or value}'" for value, label in scale.missing.items())
        yield tr("These count as no answer: {values}.", values=values)
    if any(each.reverse for each in draft.items.values()):
        yield tr(
            "Reverse-keyed items must be in the file as people answered them, not yet reversed."
        )
    if len(scale.columns) > MOST_ITEMS:
        yield tr("Only the first {most} items were taken.", most=MOST_ITEMS)
