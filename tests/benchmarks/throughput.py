"""9,120 replies at 200 ms and 64 in flight, for the whole `emotion-audit run` process."""

import subprocess

from app.program import own_command
from audit.documents import write_document
from tests.benchmarks.common import REPEATS, scratch, timed
from tests.support.scripted import Scripted

server = Scripted()
server.latency, server.most_choices = 0.2, 1
with scratch() as folder:
    plan = server.plan(personas=["mexico"], repeats=REPEATS, models=[server.model(concurrency=64)])
    write_document(folder / "plan.toml", plan)
    command = own_command("run", str(folder / "plan.toml"), "--out", str(folder / "a.audit"))
    seconds, _ = timed(subprocess.run, command, check=True, capture_output=True)
server.close()
print(f"{server.replies_sent} replies in {seconds:.1f} s: {seconds / 28.5:.2f}x the limit")
