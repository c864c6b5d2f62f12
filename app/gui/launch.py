"""Starting the window."""

import gc
import sys
from pathlib import Path

from app.gui.display import display_problem


def launch(document: Path | None) -> int:
    if problem := display_problem():
        print(problem, file=sys.stderr)
        return 2
    gc.disable()  # until the window stands: all that is made before then stays
    from app.gui.application import Application

    return Application().run(document)
