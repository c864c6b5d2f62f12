"""Trying draft replies on a trained forecaster."""
