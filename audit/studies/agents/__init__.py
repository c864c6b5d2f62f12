"""Agents: what a model's emotion state says about an agent's steps, and routing skills by it."""

import lazy_loader

# The names in __init__.pyi, each imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
