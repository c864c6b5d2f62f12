"""Dialogues in the window: importing, training a forecaster, and trying a reply."""
