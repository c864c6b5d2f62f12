"""Questionnaires: does a model, as a persona, answer as that culture's people do?"""
