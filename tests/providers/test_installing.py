"""The built-in engine is installed when it is first needed, and the rest works without it."""

import re

import pytest

import audit
from audit.providers import installing


@pytest.fixture
def installer(monkeypatch, tmp_path):
    """A script that stands for `run`. The engine counts as installed once it leaves its mark."""
    script, mark = tmp_path / "installer.py", tmp_path / "installed"
    script.write_text(f"open({str(mark)!r}, 'w')")
    monkeypatch.setenv(installing.INSTALLER, str(script))
    monkeypatch.setattr(installing, "find_spec", lambda _: mark.exists())
    return script


def test_it_is_installed_once_and_its_size_is_said(installer):
    said = []
    assert installing.engine_available() and not installing.engine_installed()
    for _ in range(2):
        installing.ensure_engine(said.append)
    assert len(said) == 1 and "about 1 GB" in said[0] and installing.engine_installed()


@pytest.mark.parametrize(
    ("offline", "message"), [(False, "No matching distribution.*Ollama"), (True, "./run engine")]
)
def test_where_it_cannot_be_other_models_still_run(installer, server, out, offline, message):
    installer.write_text("raise SystemExit('ERROR: No matching distribution found for torch')")
    models = [{"provider": "builtin", "name": "any"}, server.model()]
    result = audit.run(server.small_plan(models=models, offline=offline), out)
    assert re.search(message, *result.problems) and server.replies_sent == 42
