"""The .audit file: one SQLite database that describes itself."""
