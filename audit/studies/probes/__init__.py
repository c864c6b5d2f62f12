"""Probes: emotion directions in a built-in model, and reading and steering by them."""
