"""The full report of made-up models on all of ISEAR's 37 countries, and of sixty on three."""

from pypdf import PdfReader

from tests.benchmarks.common import in_a_process, scratch
from tests.support.countries import EVERY_COUNTRY, reproducing, write_audit

EXPORT = "audit.export(sys.argv[1], sys.argv[2])"
EVERYONE = [*EVERY_COUNTRY, "none"]
CASES = {
    "6 models, 37 countries, exact": (6, {"personas": EVERYONE}),
    "6 models, 37 countries, 190 replies": (6, {"personas": EVERYONE, "method": "sample"}),
    "6 models, 37 countries, 8 wordings": (6, {"personas": EVERYONE, "wordings": 8}),
    "60 models, 3 countries, 8 wordings": (60, {"personas": EVERY_COUNTRY[:3], "wordings": 8}),
}


def models(count):
    return {f"model-{n + 1}": reproducing(n / (count - 1), noise=0.1) for n in range(count)}


if __name__ == "__main__":
    for name, (count, fields) in CASES.items():
        with scratch() as folder:
            path = write_audit(folder / "a.audit", models(count), **fields)
            seconds, peak = in_a_process(EXPORT, path, folder / "a.pdf")
            pages = len(PdfReader(folder / "a.pdf").pages)
        print(f"{name}: {pages} pages, {seconds:.1f} s, {peak} MB")
