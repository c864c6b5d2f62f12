"""The one entry point: the window, a command, or the window's collecting process."""

import io
import multiprocessing
import sys
from pathlib import Path

COLLECT = "--collect-for-window"


def main() -> None:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy console lacks our symbols
    arguments = sys.argv[1:]
    if arguments[:1] == [COLLECT]:
        from app.collector import serve

        serve(Path(arguments[1]))
    elif not arguments or (len(arguments) == 1 and _is_document(arguments[0])):
        from app.gui.launch import launch

        sys.exit(launch(Path(arguments[0]) if arguments else None))
    else:
        from app.cli.commands import commands

        commands(prog_name="emotion-audit")


def own_command(*arguments: str) -> list[str]:
    """The command that starts this same program, from a checkout, a wheel or a bundle."""
    if getattr(sys, "frozen", False):
        return [sys.executable, *arguments]
    # Not "-m app": that would find any folder of this name in the working directory first.
    root = str(Path(__file__).parent.parent)
    start = f"import sys; sys.path[0] = {root!r}; from app.main import main; main()"
    return [sys.executable, "-c", start, *arguments]


def _is_document(argument: str) -> bool:
    return Path(argument).suffix.lower() in (".audit", ".toml")
