"""The pages on agents."""
