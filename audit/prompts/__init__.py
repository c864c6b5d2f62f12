"""What prompts are made of: personas, instruments and wording, which are all data."""
