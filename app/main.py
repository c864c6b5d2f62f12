"""The one entry point: the window, a command, or the window's collecting process."""

import atexit
import gc
import io
import multiprocessing
import os
import sys
from pathlib import Path

from app.memory import sweep_seldom
from app.program import COLLECT


def main() -> None:
    multiprocessing.freeze_support()
    sweep_seldom()
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # or pydantic reads every installed package's list
    from audit.i18n import LANGUAGE_VARIABLE

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A legacy console lacks our symbols, and the window reads its children as UTF-8.
            encoding = "utf-8" if LANGUAGE_VARIABLE in os.environ else None
            stream.reconfigure(encoding=encoding, errors="replace")
    arguments = sys.argv[1:]
    if arguments[:1] == [COLLECT]:
        from app.collector import serve

        serve(Path(arguments[1]))
    elif not arguments or (len(arguments) == 1 and _is_document(arguments[0])):
        from app.gui.launch import launch

        sys.exit(launch(Path(arguments[0]) if arguments else None))
    else:
        from app.cli.commands import commands

        if arguments[0] == "results":
            gc.disable()  # it needs all that it makes until it ends
        atexit.register(gc.freeze)  # or Python spends half a second collecting as it ends
        commands(prog_name="emotion-audit")


def _is_document(argument: str) -> bool:
    return Path(argument).suffix.lower() in (".audit", ".toml")
