"""A run that begins with a test run."""

import threading

from audit import engine
from audit.collect import Consent, RunOptions


def tried(plan, out, agree):
    estimates = []

    def confirm(estimate):
        estimates.append(estimate)
        return {True: Consent.GO_ON, False: Consent.STOP}.get(agree, agree)

    options = RunOptions(confirm)
    result = engine.run_into(out, plan, lambda _: None, threading.Event(), options=options)
    return result, *estimates
