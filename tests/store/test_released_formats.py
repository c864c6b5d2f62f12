"""Files as released versions wrote them. Never regenerate these: add newer ones beside them.

Their people, their raters and the first one's model are made up.
"""

import json
import shutil
from pathlib import Path

import pytest

import audit
from audit.files import personal
from audit.humans.baseline import load_baseline
from audit.probes.library import load_probes
from audit.study.corpus import load_corpus
from audit.study.library import PERSONAS

RELEASED = Path(__file__).with_name("format-1")
SECOND = Path(__file__).with_name("format-2")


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


def test_an_audit_of_format_2_opens_whole():
    results = audit.open_audit(SECOND / "small.audit").to_json()
    assert results["complete"]
    for table, expected in json.loads((SECOND / "results.json").read_text("utf-8")).items():
        assert len(results[table]) == expected["rows"]
        for row, found in zip(expected["first"], results[table], strict=False):
            for key, value in row.items():
                assert found[key] == pytest.approx(value, abs=1e-6), (table, key)


def test_the_first_corpus_and_directions_formats_still_load():
    assert audit.load_plan(SECOND / "plan.toml").steering[0].strengths == [0.1]
    shutil.copytree(SECOND / "home", personal())
    assert load_corpus("rated").scale == [1, 2, 3, 4, 5] and load_corpus("labelled").size == 28
    assert load_probes("made-up").directions.vectors.shape == (3, 576)
