"""How soon the window appears, and its longest stall during a run and on a large file.

python -m tests.benchmarks.window [LANGUAGE]
"""

import itertools
import os
import subprocess
import sys
import time
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer

from app.gui.application import Application
from app.gui.preferences import Preferences
from tests.benchmarks import large_file
from tests.benchmarks.common import REPEATS, scratch
from tests.support.real import free_port
from tests.support.scripted import Scripted

FIRST_PAINT = """
import os, time
from app.gui.views.start import StartView
StartView.paintEvent = lambda *_: (print(time.time(), flush=True), os._exit(0))
from app.main import main
main()
"""


def longest_stall(begin, done):
    """The longest gap between ticks of a 5 ms timer, from `begin` until `done`."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) == 2:
            begin()
        elif done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    return max(later - earlier for earlier, later in itertools.pairwise(ticks)) * 1000


def main(folder):
    os.environ |= {"EMOTION_AUDIT_HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{free_port()}"}
    os.environ["PATH"] = ""  # so that no Ollama is started
    Preferences().set("language", sys.argv[1] if sys.argv[1:] else "en")
    starts = []
    for _ in range(15):
        began = time.time()
        starts.append(float(subprocess.check_output([sys.executable, "-c", FIRST_PAINT])) - began)
    print(
        f"first paint: {sorted(starts)[7]:.2f} s, the median of 15, and {max(starts):.2f} s at most"
    )

    large_file.build(folder / "large.audit")
    application = Application()
    window = application.open_window()
    run, results = window.run, window.results

    def settled():
        return window.context.jobs.idle and not results.page.busy

    longest_stall(lambda: None, settled)
    server = Scripted()
    server.latency, server.most_choices = 0.2, 1
    plan = server.plan(personas=["mexico"], repeats=REPEATS, models=[server.model(concurrency=64)])
    window.go_to(run)
    stall = longest_stall(
        lambda: run.begin(plan, folder / "run.audit"),
        lambda: not run.collection.running and settled(),
    )
    server.close()
    print(f"longest stall during a run: {stall:.0f} ms")

    stall = longest_stall(lambda: window.open(folder / "large.audit"), settled)
    print(f"longest stall opening 275,040 replies: {stall:.0f} ms")
    stalls = {
        key: longest_stall(partial(results.tabs.turn_to, key), settled)
        for key in list(results.tabs.offered)[1:]
    }
    print("on its pages:", ", ".join(f"{title} {ms:.0f}" for title, ms in stalls.items()))
    window.close()
    application.quit()


if __name__ == "__main__":
    with scratch() as temporary:
        main(temporary)
