"""An agent's own logs: keeping them, and reading them with a model."""
