"""Skills, and the ways of choosing among them."""
