"""`exact` on 240 cells of real Ollama, against a plain loop of 190 one-token requests a cell."""

import json
import urllib.request
from statistics import fmean

import audit
from audit.engine import design_for
from audit.providers.ollama import NEUTRAL
from tests.benchmarks.common import PAPER, REPEATS, scratch, timed
from tests.support.real import NAME, RealOllama


def plain_loop(url, prompt, repeats):
    for seed in range(repeats):
        options = {**NEUTRAL, "temperature": 1, "seed": seed, "num_predict": 1, "num_ctx": 2112}
        sent = {"model": NAME, "messages": prompt.messages, "stream": False, "options": options}
        urllib.request.urlopen(f"{url}/api/chat", json.dumps(sent).encode()).read()


with scratch() as folder:
    server = RealOllama(folder)
    try:
        plan = audit.Plan(**PAPER, method="exact", models=[server.model()])
        prompts = design_for(plan).prompts()
        plain_loop(server.url, prompts[1], 1)
        loop = fmean(timed(plain_loop, server.url, p, REPEATS)[0] for p in prompts[::120])
        seconds, _ = timed(audit.run, plan, folder / "a.audit")
    finally:
        server.kill()
print(f"loop {loop:.1f} s a cell; exact {seconds:.1f} s for 240; {loop * 240 / seconds:.0f}x")
