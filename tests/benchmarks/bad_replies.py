"""An endless, a 50 MB and a deeply nested reply, under the real deadlines."""

from audit.documents import write_document
from tests.benchmarks.common import in_a_process, scratch
from tests.collect.test_bad_replies import BAD, failing_on
from tests.support.scripted import Scripted

RUN = "assert audit.run(sys.argv[1], sys.argv[2]).complete"

for fault in ("endless", "50 MB", "nested"):
    server = Scripted()
    server.rule = failing_on(server, "intensity/joy", BAD[fault])
    with scratch() as folder:
        write_document(folder / "plan.toml", server.small_plan(repeats=1))
        seconds, peak = in_a_process(RUN, folder / "plan.toml", folder / "a.audit")
    server.close()
    print(f"{fault}: {seconds:.0f} s, {peak} MB")
