"""How often Python looks for objects to free."""

import gc


def sweep_seldom() -> None:
    """A large audit makes millions of objects that all stay, and each sweep visits them again."""
    gc.set_threshold(100_000)
