"""The window: one file for each view or dialog."""
