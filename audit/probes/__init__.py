"""Emotion directions in a built-in model: building, checking, reading and steering by them."""
