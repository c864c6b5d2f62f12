"""The dialogues' pages."""
