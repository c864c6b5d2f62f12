"""Randomness that stored files can rely on."""

import hashlib


def stable_draw(seed: int, key: str) -> int:
    """A random number that is the same on every machine and in every release."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{key}".encode()).digest()[:8])
