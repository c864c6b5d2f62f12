"""9,120 replies at 200 ms and 64 in flight, for the whole `emotion-audit run` process.

An argument names the provider, which is otherwise `openai`.
"""

import os
import subprocess
import sys

from app.program import own_command
from audit.documents import write_document
from tests.benchmarks.common import REPEATS, scratch, timed
from tests.support.scripted import Scripted

LATENCY, IN_FLIGHT = 0.2, 64

server = Scripted()
server.latency, server.most_choices = LATENCY, 1
model = server.model(provider=sys.argv[1] if sys.argv[1:] else "openai", concurrency=IN_FLIGHT)
with scratch() as folder:
    plan = server.plan(personas=["mexico"], repeats=REPEATS, models=[model])
    write_document(folder / "plan.toml", plan)
    command = own_command("run", str(folder / "plan.toml"), "--out", str(folder / "a.audit"))
    seconds, _ = timed(subprocess.run, command, check=True, capture_output=True)
server.close()
replies, used = server.replies_sent, os.times()
limit = replies * LATENCY / IN_FLIGHT
cpu = used.children_user + used.children_system
print(f"{replies} replies in {seconds:.1f} s: {seconds / limit:.2f}x the limit")
print(f"{cpu / replies * 1000:.2f} ms of CPU a request, start-up included")
