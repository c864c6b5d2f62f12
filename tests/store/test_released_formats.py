"""Files as released versions wrote them. Never regenerate these: add newer ones beside them.

Their model and their people are made up.
"""

import json
import shutil
from pathlib import Path

import pytest

import audit
from audit.files import personal
from audit.humans.baseline import load_baseline
from audit.study.library import PERSONAS

RELEASED = Path(__file__).with_name("format-1")


def test_an_audit_of_format_1_opens_whole():
    results = audit.open_audit(RELEASED / "planted.audit").to_json()
    expected = json.loads((RELEASED / "results.json").read_text("utf-8"))
    for table, rows in expected.items():
        for row, found in zip(rows, results[table], strict=True):
            for key, value in row.items():
                assert found[key] == pytest.approx(value), (table, key)


def test_the_first_plan_persona_and_baseline_formats_still_load():
    assert audit.load_plan(RELEASED / "plan.toml").baselines == {"isear": "made-up"}
    shutil.copytree(RELEASED / "home", personal())
    assert PERSONAS.load("peru").country == "PE"
    assert load_baseline("made-up").groups["PE"].n == 12
