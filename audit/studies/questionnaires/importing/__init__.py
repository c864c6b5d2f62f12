"""From a survey file to a baseline."""
