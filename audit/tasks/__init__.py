"""Ways of asking. Each builds its prompts and reads their replies."""
