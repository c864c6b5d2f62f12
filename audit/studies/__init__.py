"""One folder a study. `audit.api` lists them, and the core imports none."""
