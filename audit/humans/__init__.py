"""Real people's answers: baselines, and their import from survey files."""
