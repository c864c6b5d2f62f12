"""Emotion directions in the window: building, reading and steering."""
