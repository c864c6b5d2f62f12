"""Which files can be read. The window needs to know, and should not wait for pandas."""

MOST_BYTES = 500_000_000

LABELLED = (".sav", ".zsav", ".dta")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
