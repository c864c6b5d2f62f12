"""The pages for a review board: which model to choose, where each fails, and what helps."""
