"""What the held-out forecasts show."""
