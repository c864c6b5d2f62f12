"""Each study's commands."""
