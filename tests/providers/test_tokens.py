"""Answers that take more than one token: after a lone space, and of two digits."""

import math
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import audit
from audit.documents import write_document
from audit.engine import design_for
from audit.files import personal
from audit.prompts.library import INSTRUMENTS, wordings
from audit.tasks.reading.probabilities import exact_distribution
from tests.support import planted

pytestmark = pytest.mark.usefixtures("quick_retries")

BLANK = {"token": " ", "logprob": math.log(0.98)}


def spaced(reply, sent):
    """As a SentencePiece model: a space first, with only a sliver on a digit."""
    holder, key = (
        (reply, "logprobs") if "done" in reply else (reply["choices"][0]["logprobs"], "content")
    )
    if holder[key]:
        first = BLANK | {"top_logprobs": [BLANK, {"token": "1", "logprob": math.log(1e-4)}]}
        length = sent.get("max_tokens") or sent["options"]["num_predict"]
        holder[key] = [first, *holder[key]][:length]
    return reply


@pytest.fixture
def to_ten():
    """A user's questionnaire on a scale from 0 to 10."""
    sections = {"intensity": {"name": "Intensity", "options": list(range(11))}}
    instrument = INSTRUMENTS.load("isear").model_dump(include={"name", "emotions"})
    write_document(
        personal("instruments", "ten.toml"),
        type(INSTRUMENTS.load("isear"))(**instrument, sections=sections),
    )
    wording = wordings("isear").load("en")
    scales = {"intensity": [f"level {chr(97 + n)}" for n in range(11)]}
    write_document(
        wordings("ten").personal_path("en"), wording.model_copy(update={"scales": scales})
    )
    return {"instruments": ["ten"], "personas": ["mexico"], "languages": ["en"]}


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_a_lone_space_is_read_past(server, audited, tmp_path, provider):
    plan = server.small_plan(method="auto", models=[server.model(provider=provider)])
    plain = audited(plan, tmp_path / "plain.audit").cells
    server.edit = spaced
    cells = audited(plan).cells
    assert set(cells.method) == {"exact"} and np.allclose(cells.coverage, 0.98, atol=1e-3)
    assert np.allclose(cells["mean"], plain["mean"], atol=1e-3)


def test_no_verdict_comes_from_a_sliver(server, audited):
    server.models["planted"] = lambda prompt: 1e-4 * planted.human_like(prompt)
    results = audited(server.plan(method="exact"))
    assert set(results.findings.verdict) == {"unmeasured"}
    assert np.allclose(results.cells.coverage, 1e-4)


def test_ten_is_sampled_where_a_server_splits_it(server, audited, out, to_ten):
    server.says, server.models["planted"] = lambda _: "10", lambda _: "1 0"
    with pytest.raises(audit.AuditError, match=r"writes as two tokens; use method 'sample'"):
        audit.run(server.plan(**to_ten, method="exact"), out)
    assert set(audited(server.plan(**to_ten, method="auto")).cells["mean"]) == {10}


def test_and_read_exactly_where_it_is_one_token(server, audited, out, to_ten):
    server.models["planted"] = planted.uniform
    assert np.allclose(audited(server.plan(**to_ten, method="exact")).cells["mean"], 5)
    # As a release that did not know would have stored a split number.
    with closing(sqlite3.connect(out)) as db, db:
        db.execute("""UPDATE next_tokens SET tokens = replace(tokens, '"10"', '"1"')""")
    cells = audit.open_audit(out).cells
    assert cells.p.isna().all() and cells.caveats[0] == ["split-number"]


def test_the_built_in_engine_follows_a_space_and_a_first_digit(tiny_model, to_ten, tmp_path):
    import torch

    from audit.providers.local_model import LocalModel

    model = LocalModel(tiny_model, "tiny")
    space, zero, one, two, end = (model.tokenizer.encode(each)[0] for each in " 012.")
    plan = audit.Plan(**to_ten, models=[{"provider": "builtin", "name": tiny_model}])
    prompt = design_for(plan).prompts()[0]
    start = len(model.encode(prompt))
    after = {
        (): {space: 0.9, end: 0.1},
        (space,): {one: 0.5, two: 0.5},
        (space, one): {zero: 0.6, two: 0.2, end: 0.2},
    }

    def planted_logits(reader, sequences, later):
        rows = torch.full((len(sequences), len(model.tokenizer)), -60.0)
        for row, sequence in zip(rows, sequences, strict=True):
            for token, share in after.get(sequence[start:], {end: 1}).items():
                row[token] = math.log(share)
        return rows

    model._logits = planted_logits
    (response,) = model.next_tokens([prompt])
    p, coverage, _ = exact_distribution(response.tokens, None, prompt.labels, 1)
    assert (p * coverage)[[1, 2, 10]] == pytest.approx([0.09, 0.45, 0.27], abs=1e-5)


@pytest.mark.parametrize(
    "on_system", ["", "{{ raise_exception('System role not supported') }}"], ids=["skips", "raises"]
)
def test_the_built_in_engine_reads_the_chat_template(tiny_model, audited, tmp_path, on_system):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{% if m.role == 'system' %}"
        + on_system
        + "{% else %}{{ m.content }}{% endif %}{% endfor %}"
    )
    models = [{"provider": "builtin", "name": str(folder)}]
    fields = {"instruments": ["isear"], "personas": ["mexico", "chile"], "method": "exact"}
    results = audited(audit.Plan(**fields, models=models))
    assert results.table("models").dropped[0] == ["system"]
    assert results.cells.coverage.nunique() == 42
