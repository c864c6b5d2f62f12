"""Distributions and tables, recomputed from the file."""
