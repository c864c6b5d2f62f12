"""What the helper is told of files that are being imported."""

from pathlib import Path
from typing import NamedTuple

from audit.tabular import Overrides


class Source(NamedTuple):
    """A new `version` makes it read them afresh."""

    paths: tuple[Path, ...]
    overrides: Overrides
    version: float
