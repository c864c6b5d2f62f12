"""The rows of a paper's table: whose they are, and of which items."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from audit.errors import AuditError, suggest
from audit.i18n import find_language, offered_languages, speaking, tr, translated, trn
from audit.prompts.instrument import Instrument, item_id, parts_of
from audit.studies.questionnaires.importing.countries import countries
from audit.studies.questionnaires.importing.groups import codes_for, divided_group
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.mapping import SurveyMapping
from audit.studies.questionnaires.importing.paper_layout import Layout
from audit.studies.questionnaires.own import is_marked_reverse
from audit.tabular.questions import Ambiguous, Settings, question, quoted
from audit.tabular.spelling import folded, number_in, words_of
from audit.tabular.tables import DataTable
from audit.words import listed

# With three decimals, it might be a thousand.
_WHOLE = re.compile(r"(\d{1,8})(?:[.,]00?)?")
_EVERY_ITEM = ("total", "all", "all items", "total score", "overall")
_FILLERS = {"emotion", "emotions", "socially", "subscale"}


class Measured(NamedTuple):
    """What a table's row measures: one item, whose `name` is its id, or the mean of several.

    The items in `reverse` are reverse-keyed.
    """

    name: str
    items: list[str]
    reverse: list[str]


def measured_by(lexicon: Lexicon, text: str, situation: str = "") -> Measured | None:
    instrument = lexicon.instrument
    whole = f"{situation}/{text}" if situation else text
    for item in instrument.items:
        if folded(whole) in (folded(item), folded(instrument.item_name(item))):
            return Measured(item, [item], [])
    if instrument.statements:
        found = _subscale(instrument, text)
    else:
        found = _emotions(lexicon, *((situation, text) if situation else _parts(text)))
    if found is None and (single := lexicon.item_in(whole)):
        return Measured(single, [single], [])
    return found


def _subscale(instrument: Instrument, text: str) -> Measured | None:
    known = {folded(name): (name, items) for name, items in instrument.subscales.items()}
    if folded(text) in _EVERY_ITEM:
        known.setdefault(folded(text), (text, list(instrument.items)))
    if folded(text) not in known:
        return None
    name, items = known[folded(text)]
    return Measured(name, items, [item for item in items if item in instrument.reverse_keyed])


def _parts(text: str) -> tuple[str, str]:
    *situation, rest = re.split(r"\s*[/:]\s*", text, maxsplit=1)
    return "".join(situation), rest


@cache
def _by_any_name(*tags: str) -> dict[str, str]:
    """Map each tag's name, in every language of the window, to the tag."""
    names: dict[str, str] = {}
    for language in filter(None, map(find_language, offered_languages())):
        with speaking(language):
            names |= {folded(translated(tag)): tag for tag in tags}
    return names


def _emotions(lexicon: Lexicon, situation: str, text: str) -> Measured | None:
    """The items that a text names by an emotion or its tags, in one situation or in all."""
    instrument = lexicon.instrument
    text = _by_any_name(*instrument.contrasted_tags).get(folded(text), text)
    tags = {words_of(tag): tag for own in instrument.emotions.values() for tag in own}
    words = [word for word in words_of(text).split() if word not in _FILLERS]
    if words and (" ".join(words) in tags or set(words) <= tags.keys()):
        chosen = [tags[" ".join(words)]] if " ".join(words) in tags else [tags[w] for w in words]
        name, emotions = " ".join(chosen), instrument.tagged(chosen)
    elif emotion := lexicon.emotion_in(text):
        name, emotions = emotion, [emotion]
    else:
        return None
    section = lexicon.section_in(situation or text)
    if situation and not section:
        return None
    sections = [section] if section else list(instrument.sections)
    items = [item_id(each, emotion) for each in sections for emotion in emotions]
    if len({tuple(instrument.items[item]) for item in items}) != 1:
        return None
    if len(items) == 1:
        return Measured(items[0], items, [])
    return Measured(f"{instrument.sections[section].name}: {name}" if section else name, items, [])


@dataclass(frozen=True)
class Row:
    """One row of a paper's table, with its `cells` by column."""

    path: Path
    country: str
    text: str
    measured: Measured
    cells: dict[str, str]

    @property
    def country_name(self) -> str:
        return countries().get(self.country, self.country)

    def error(self, problem: str) -> AuditError:
        return AuditError(
            tr(
                "{path}, in the row of {country} and '{item}': {problem}",
                path=self.path,
                country=self.country_name,
                item=self.text,
                problem=problem,
            )
        )

    def count(self, column: str) -> int:
        if whole := _WHOLE.fullmatch(self.cells[column] or "0"):
            return int(whole[1])
        raise self.error(
            tr(
                "'{value}' is not a number of people; write whole numbers, without percentages or "
                "thousands separators.",
                value=self.cells[column],
            )
        )


def rows_of(
    table: DataTable, layout: Layout, lexicon: Lexicon, mapping: SurveyMapping
) -> Iterator[Row]:
    """The table's rows that hold numbers. A country named once holds for the rows under it."""
    named, name, filled = layout.columns, "", []
    roles = ("mean", "sd") if layout.has_means else ("n", "share")
    numbers = layout.options or [named[role] for role in roles if role in named]
    columns, only_item = table.columns, next(iter(lexicon.instrument.items))
    for values in zip(*(_as_shown(table, column) for column in columns), strict=True):
        cells = dict(zip(columns, values, strict=True))
        name = cells[named["group"]] or name
        cells = {column: value if folded(value) else "" for column, value in cells.items()}
        if any(cells[column] for column in numbers):
            filled.append((name, cells))
    if not mapping.split_by:
        _ask_about_subgroups(filled, layout)
    rows, dividing = Counter(name for name, _ in filled), list(map(table.column, mapping.split_by))
    codes = codes_for(table, named["group"], {name: name for name in rows}, rows, mapping)
    known: dict[tuple[str, str], Measured] = {}
    for name, cells in filled:
        key = (cells.get(named.get("item", ""), only_item), cells.get(named.get("section", ""), ""))
        parts = [cells[column] for column in dividing]
        if code := divided_group(codes[name], *parts) if parts else codes[name]:
            known[key] = known.get(key) or _measured(table.path, lexicon, *key)
            yield Row(table.path, code, key[0], known[key], cells)


def _ask_about_subgroups(filled: list[tuple[str, dict[str, str]]], layout: Layout) -> None:
    """Ask the user what the groups are, if a country has several rows for one question."""
    asked = [layout.columns[r] for r in ("item", "section", "answer") if r in layout.columns]

    def distinct(*columns: str) -> int:
        return len({(name, *(cells[column] for column in columns)) for name, cells in filled})

    if distinct(*asked) == len(filled):
        return
    values = {
        column: {cells[column] for _, cells in filled}
        for column in filled[0][1]
        if column not in (*layout.columns.values(), *layout.options)
    }
    spare = [c for c, own in values.items() if all(number_in(value) is None for value in own)]
    whole_names = [column for column in spare if len(values[column]) == distinct(column)]
    choices: dict[str, Settings] = {
        tr("Each value of '{column}' is a group", column=column): {
            "group": column,
            "other_groups": "as-named",
        }
        for column in whole_names
        if distinct(*asked, column) == len(filled)
    }
    parts = [column for column in spare if column not in whole_names]
    if distinct(*asked, *parts) == len(filled):
        dividing = tr("Split each country by {columns}", columns=listed(map(quoted, parts)))
        choices[dividing] = {"split_by": parts}
    if choices:
        text = tr("A country has several rows for one question. What are the groups of people?")
        raise Ambiguous(question(text, choices))


def _as_shown(table: DataTable, column: str) -> list[str]:
    labels = table.value_labels.get(column, {})
    return list(table.mapped(column, lambda value: labels.get(folded(value), value.strip())))


def _measured(path: Path, lexicon: Lexicon, text: str, situation: str) -> Measured:
    if is_marked_reverse(text):
        raise AuditError(
            tr(
                "{path} marks '{item}' as reversed, and papers differ in how they report "
                "reverse-keyed questions; give the numbers as people answered, and remove the "
                "mark.",
                path=path,
                item=text,
            )
        )
    if found := measured_by(lexicon, text, situation):
        return found
    instrument = lexicon.instrument
    raise AuditError(
        tr(
            "{path} has a row for '{item}', which is not a question or subscale of {instrument}; "
            "{fix}",
            path=path,
            item=f"{situation}/{text}" if situation else text,
            instrument=instrument.local_name,
            fix=suggest(text, [*instrument.items, *instrument.subscales]),
        )
    )


def how_taken(row: Row, instrument: Instrument) -> str | None:
    """A sentence on how the row's text was interpreted, or None if the text leaves no doubt."""
    name, items, reverse = row.measured
    if name not in items:
        return trn(
            "Took '{name}' as the mean of {count} question, {reversed} of them reverse-keyed.",
            "Took '{name}' as the mean of {count} questions, {reversed} of them reverse-keyed.",
            len(items),
            name=row.text,
            reversed=len(reverse),
        )
    if folded(row.text) in map(folded, (name, parts_of(name)[1], instrument.item_name(name))):
        return None
    return tr("Took '{name}' to mean “{item}”.", name=row.text, item=instrument.item_name(name))
