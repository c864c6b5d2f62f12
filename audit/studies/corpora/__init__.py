"""Corpora: can a model stand in for the people who rated these texts?"""
