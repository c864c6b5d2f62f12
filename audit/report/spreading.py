"""One number in a cell: an entry's further numbers get columns or rows of their own."""

from dataclasses import replace

from audit.report.blocks import Entry, Table

_MOST_ADDED_COLUMNS, _MOST_COLUMNS = 2, 10
_INDENT = "\N{EM SPACE}"


def spread(table: Table) -> Table:
    """The table with columns for its entries' `also`, or with rows where columns would not fit."""
    added = [
        list(dict.fromkeys(heading for row in table.rows for heading in _numbers(row[column])))
        for column in range(len(table.header))
    ]
    count = sum(map(len, added))
    if not count:
        return table
    if count <= _MOST_ADDED_COLUMNS and len(table.header) + count <= _MOST_COLUMNS:
        return _in_columns(table, added)
    first = next(column for column, headings in enumerate(added) if headings)
    labels = max((column for column in table.stretch if column < first), default=0)
    return replace(table, rows=[line for row in table.rows for line in _in_rows(row, labels)])


def _numbers(entry: Entry) -> dict[str, str]:
    return {heading: number for heading, number in entry.also.items() if number}


def _cell(entry: Entry, heading: str) -> Entry:
    number = entry.also.get(heading, "")
    return Entry(number, link=entry.link if number else None)


def _in_columns(table: Table, added: list[list[str]]) -> Table:
    header, rows = [], [list[Entry]() for _ in table.rows]
    for column, headings in enumerate(added):
        header += [table.header[column], *map(Entry, headings)]
        for wider, row in zip(rows, table.rows, strict=True):
            entry = row[column]
            wider += [entry._replace(also={}), *(_cell(entry, heading) for heading in headings)]
    stretch = tuple(column + sum(map(len, added[:column])) for column in table.stretch)
    return replace(table, header=header, rows=rows, stretch=stretch)


def _in_rows(row: list[Entry], labels: int) -> list[list[Entry]]:
    """The row, then a row for each heading, which stands in the column `labels`."""
    lines = [[entry._replace(also={}) for entry in row]]
    for heading in dict.fromkeys(heading for entry in row for heading in _numbers(entry)):
        lines.append([_cell(entry, heading) for entry in row])
        lines[-1][labels] = Entry(_INDENT + heading)
    return lines
