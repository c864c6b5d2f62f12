import re

import openpyxl

import audit


def explained_sheets(results):
    """The workbook's sheets, once the codebook is seen to explain each of their columns."""
    book = openpyxl.load_workbook(audit.export(results, "all.xlsx"), read_only=True)
    explained = {(sheet, column) for sheet, column, meaning in book["codebook"].values if meaning}
    for name in book.sheetnames[:-1]:
        columns = next(book[name].values)
        assert all((name, c) in explained and re.fullmatch(r"[a-z_]+", c) for c in columns)
    return set(book.sheetnames[:-1])
