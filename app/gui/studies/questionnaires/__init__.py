"""Questionnaires in the window: their wording, and people's answers to them."""
