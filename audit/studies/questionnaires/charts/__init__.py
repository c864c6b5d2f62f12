"""The questionnaires' figures."""
