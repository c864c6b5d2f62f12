"""Starting the window."""

import sys
from pathlib import Path

from app.gui.display import display_problem


def launch(document: Path | None) -> int:
    if problem := display_problem():
        print(problem, file=sys.stderr)
        return 2
    from app.gui.application import Application

    return Application().run(document)
