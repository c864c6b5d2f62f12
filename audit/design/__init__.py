"""The plan, and the design: a plan together with everything that it names."""
