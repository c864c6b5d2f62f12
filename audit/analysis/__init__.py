"""Distributions, distances and verdicts, recomputed from the file. Pure functions."""
