"""One number in a cell."""

from audit.report.blocks import Entry, entries
from audit.report.scope import table, with_interval


def texts(laid_out):
    return [[entry.text.strip() for entry in row] for row in (laid_out.header, *laid_out.rows)]


def test_an_interval_gets_the_column_after_its_estimate():
    rows = [entries("a", with_interval("1", "0 to 2"), "x"), entries("b", "3", "y")]
    laid_out = table("", ["Name", "Estimate", "Note"], rows, stretch=(0, 2))
    assert texts(laid_out) == [
        ["Name", "Estimate", "Interval", "Note"],
        ["a", "1", "0 to 2", "x"],
        ["b", "3", "", "y"],
    ]
    assert laid_out.stretch == (0, 3)


def test_in_a_wide_table_intervals_get_a_row_under_their_estimates():
    figures = [with_interval("1", "0 to 2"), with_interval("5", ""), with_interval("3", "2 to 4")]
    rows = [
        entries("1st", "a", *figures),
        entries("2nd", "b", "7", with_interval("8", "6 to 9"), "9"),
    ]
    assert texts(table("", ["Rank", "Name", "X", "Y", "Z"], rows, stretch=(1,)))[1:] == [
        ["1st", "a", "1", "5", "3"],
        ["", "Interval", "0 to 2", "", "2 to 4"],
        ["2nd", "b", "7", "8", "9"],
        ["", "Interval", "", "6 to 9", ""],
    ]


def test_numbers_that_are_all_blank_add_nothing():
    assert texts(table("", ["Mean"], [[Entry("1", also={"SD": ""})]])) == [["Mean"], ["1"]]
