"""From files of labelled conversations to dialogues in the library."""
