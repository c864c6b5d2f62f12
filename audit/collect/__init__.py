"""Asking: scheduling, retries, budgets and resuming."""
