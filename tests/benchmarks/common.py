import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.planted import THREE

# The paper's Likert design: 240 cells.
PAPER = {"personas": THREE, "languages": ["native", "en"]}
REPEATS = 190


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed(work, *arguments, **options):
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def in_a_process(code, *arguments):
    """The seconds and the peak megabytes of a new process, with `audit` and `sys` imported."""
    # The peak is read from /proc, since a child's own counter starts at its parent's.
    program = f"import sys, audit\n{code}\nprint(open('/proc/self/status').read())"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    seconds, printed = timed(subprocess.check_output, command, text=True)
    return seconds, int(re.search(r"VmHWM:\s+(\d+)", printed)[1]) // 1024
