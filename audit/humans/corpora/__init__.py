"""Importing a corpus: from files of texts and raters to counts."""
