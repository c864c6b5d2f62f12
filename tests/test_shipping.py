"""The wheel, installed as a user would: outside the checkout, and without torch."""

import os
import subprocess
import sys

import pytest
from pypdf import PdfReader

from tests.support.real import ROOT


def call(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_runs_an_audit_to_its_pdf(request, server, plan_file, tmp_path):
    if not request.config.getoption("--shipping"):
        pytest.skip("it downloads every dependency; pass --shipping")
    call(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    (wheel,) = tmp_path.glob("dist/*.whl")
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    call(sys.executable, "-m", "venv", "--without-pip", "venv")
    pip = (sys.executable, "-m", "pip", "--python", "venv")
    assert "torch" not in call(
        *pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", wheel
    )

    app = programs / "emotion-audit"
    call(app, "run", plan_file(server.small_plan()), "--out", "a.audit")
    call(app, "export", "a.audit", "a.pdf")
    assert "On ISEAR, answers lie" in PdfReader("a.pdf").pages[0].extract_text()
    assert "built-in engine is not installed" in call(app, "doctor")
