"""The directions' figures."""
