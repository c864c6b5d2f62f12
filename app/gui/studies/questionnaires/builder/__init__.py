"""The builder of plain questionnaires."""
