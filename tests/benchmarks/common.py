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
