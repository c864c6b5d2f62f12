"""Verdicts, distances and habits. Pure functions."""
