"""What personas move inside a model, and what steering moves in its answers."""
