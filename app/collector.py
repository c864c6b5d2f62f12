"""The process in which the window collects.

It reads the plan as one line of JSON, and writes one line for each event. When its input closes,
because the window said stop or died, it winds the run down.
"""

import json
import os
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import audit
from audit.collect import STOPPED
from audit.i18n import tr


def serve(path: Path) -> None:
    # Libraries print too; they get standard error, and the events keep the pipe to themselves.
    events = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def send(**event: object) -> None:
        with suppress(OSError):
            events.write(json.dumps(event).encode() + b"\n")

    def stop_when_input_closes() -> None:
        while os.read(0, 1024):
            pass
        stop.set()

    fields = json.loads(sys.stdin.buffer.readline())
    stop = threading.Event()
    # On Windows, importing numpy deadlocks while another thread waits on a pipe.
    import numpy  # noqa: F401
    import scipy.special  # noqa: F401

    threading.Thread(target=stop_when_input_closes, daemon=True).start()
    try:
        plan = audit.Plan.model_validate(fields) if fields else None
        result = audit.run(plan, path, progress=lambda each: send(progress=asdict(each)), stop=stop)
    except audit.AuditError as error:
        complete, problems = False, [str(error)]
    else:
        complete, problems = result.complete, list(result.problems)
    # A stop that the user asked for is no problem.
    send(complete=complete, problems=[] if problems[:1] == [tr(STOPPED)] else problems)
