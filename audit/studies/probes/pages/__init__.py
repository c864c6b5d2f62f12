"""The directions' parts of the report and of the window."""
