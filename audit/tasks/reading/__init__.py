"""Reading a reply or log-probabilities into an outcome. Pure functions."""
