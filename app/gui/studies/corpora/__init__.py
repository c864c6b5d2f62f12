"""Corpora in the window: importing one, and choosing how much of it is asked."""
