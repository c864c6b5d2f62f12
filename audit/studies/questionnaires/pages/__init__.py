"""The questionnaires' parts of the report."""
