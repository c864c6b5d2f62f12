import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import audit
from audit.store import summary


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


def foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE notes (text)")


def scribble(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:20_000] + b"\xff" * 20_000 + whole[40_000:])


HARM = {
    "text": (lambda path: path.write_text("My thesis. " * 99), "is not an audit file"),
    "one byte": (lambda path: path.write_text("x"), "is not an audit file"),
    "another database": (foreign, "is not an audit file"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:30_000]), "is damaged"),
    "scribbled on": (scribble, "is damaged"),
    "bad json": (lambda path: execute(path, "UPDATE designs SET design = '{'"), "is damaged"),
    "lost table": (lambda path: execute(path, "DROP TABLE replies"), "is damaged"),
    "newer": (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Emotion Audit"),
}


@pytest.mark.parametrize("harm", HARM)
def test_a_bad_file_is_named_and_stays_untouched(server, audited, out, harm):
    audited(server.small_plan())
    spoil, message = HARM[harm]
    spoil(out)
    before = out.read_bytes()
    for use in (audit.open_audit, lambda path: audit.run(server.small_plan(repeats=3), path)):
        with pytest.raises(audit.AuditError, match=message):
            use(out)
    assert out.read_bytes() == before and list(out.parent.iterdir()) == [out]


def test_it_opens_without_the_authors_files(server, audited, lab_baseline, out, tmp_path):
    expected = audited(server.plan(baselines={"social-emotions": lab_baseline})).to_json()
    shutil.rmtree(tmp_path / "home")
    mailed = out.rename(tmp_path / "añ odd #name?.audit")
    assert audit.open_audit(mailed).to_json() == expected


def test_a_commit_cut_short_by_a_crash_is_undone(server, audited, out):
    expected = audited(server.small_plan()).to_json()
    crash = f"""
import os, sqlite3
db = sqlite3.connect({str(out)!r})
db.execute("PRAGMA cache_size = 1")
db.execute("UPDATE replies SET text = hex(zeroblob(9000))")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", crash], check=True)
    assert out.with_name("test.audit-journal").exists()
    assert audit.open_audit(out).to_json() == expected


def test_a_large_files_summary_gives_what_its_rows_do_and_grows_with_them(
    server, audited, out, tmp_path, monkeypatch
):
    says = iter(range(10**6))
    server.most_choices = 1
    server.says = lambda _: ("2", "3", "No.", f"I would say 1, since {'so ' * 20}")[next(says) % 4]
    monkeypatch.setattr(summary, "LEAST_ROWS", 1)
    audited(server.small_plan(repeats=4))
    monkeypatch.setattr(summary, "LEAST_ROWS", 10**9)
    audited(server.small_plan(repeats=6))
    with_tail = audit.open_audit(out).to_json()
    monkeypatch.setattr(summary, "LEAST_ROWS", 1)
    audited(server.small_plan(repeats=6, title="Renamed"))
    with_all = audit.open_audit(out).to_json()
    with closing(sqlite3.connect(out)) as connection, connection:
        assert connection.execute("DELETE FROM products WHERE kind = 'summary'").rowcount == 1
    from_rows = audit.open_audit(out).to_json()
    assert with_all == from_rows == with_tail | {"title": "Renamed"}
    assert from_rows["models"][0]["requests"] >= 126
