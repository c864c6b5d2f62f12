"""The built-in engine's precision, and the date that it tells a chat template."""

import datetime
import platform
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import audit
from audit import engine
from audit.collect import resuming
from audit.providers import matrix_products, precision
from audit.providers.builtin import Builtin
from audit.providers.local_model import LocalModel
from audit.providers.prefix_tree import PrefixTree, reader_for
from audit.tasks.reading.probabilities import exact_distribution
from tests.support.real import SMALL_MODEL, small_model_folder

SIZES = {"vocab_size": 200, "hidden_size": 32, "num_hidden_layers": 2}
ATTENDING = SIZES | {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 150}
DATED = (
    "{{ strftime_now('%d %B %Y') }}"
    "{% for message in messages %}\n{{ message.content }}{% endfor %}\nAnswer:"
)


def plan(name, **fields):
    models = [{"provider": "builtin", "name": str(name), "label": "m", **fields}]
    return audit.Plan(instruments=["isear"], personas=["mexico"], method="exact", models=models)


def settings_in(path):
    return [usage.sent for usage in engine.contents_of(path).usage]


def test_no_compiled_layer_is_taken_from_the_hub(tiny_model):
    assert not LocalModel(Path(tiny_model), "tiny").network.use_kernels


@pytest.fixture
def processor(monkeypatch):
    def having(*instructions):
        monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
        monkeypatch.setattr(precision, "current_device", lambda: torch.device("cpu"))
        monkeypatch.setattr(
            torch.cpu, "get_capabilities", lambda: dict.fromkeys(instructions, True)
        )

    return having


@pytest.fixture
def today(monkeypatch):
    def set_to(day):
        class Clock(datetime.datetime):
            @classmethod
            def now(cls, zone=None):
                return cls.fromisoformat(f"{day}T12:00:00+00:00")

        monkeypatch.setattr(resuming, "datetime", Clock)
        monkeypatch.setattr("audit.store.writer.datetime", Clock)

    return set_to


@pytest.fixture
def dated_model(tiny_model, tmp_path):
    folder = Path(shutil.copytree(tiny_model, tmp_path / "dated"))
    (folder / "chat_template.jinja").write_text(DATED)
    return folder


@pytest.fixture
def interrupted(monkeypatch):
    def run(planned, path):
        stop, next_tokens = threading.Event(), Builtin.next_tokens

        async def only_once(self, prompts):
            stop.set()
            return await next_tokens(self, prompts)

        with monkeypatch.context() as patch:
            patch.setattr(Builtin, "prompts_per_call", 5)
            patch.setattr(Builtin, "next_tokens", only_once)
            assert not audit.run(planned, path, stop=stop).complete
        assert 0 < len(engine.contents_of(path).next_tokens) < 21

    return run


@pytest.mark.parametrize(
    ("instructions", "limit", "dtype"),
    [
        (["avx2"], None, torch.float32),
        (["avx512_f"], None, torch.float32),
        (["avx512_bf16"], None, torch.bfloat16),
        (["amx_bf16"], "AVX512_CORE_AMX", torch.bfloat16),
        (["bf16"], None, torch.bfloat16),
        (["avx512_bf16"], "AVX2", torch.float32),
        (["avx512_bf16"], "avx512_core_vnni", torch.float32),
    ],
)
def test_auto_takes_bfloat16_only_where_it_is_fast(
    processor, monkeypatch, instructions, limit, dtype
):
    processor(*instructions)
    if limit:
        monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", limit)
    assert precision.dtype_for("auto", torch.device("cpu")) == dtype


@pytest.mark.parametrize(
    "config",
    [
        transformers.LlamaConfig(**ATTENDING, tie_word_embeddings=True),
        transformers.Qwen2Config(**ATTENDING),
        transformers.Gemma2Config(**ATTENDING, head_dim=8),
        transformers.MambaConfig(**SIZES),
    ],
    ids=lambda config: config.model_type,
)
@pytest.mark.parametrize("few_tokens", [0, precision.FEW_TOKENS])
def test_widening_as_it_goes_gives_the_numbers_of_float32(config, few_tokens, monkeypatch):
    monkeypatch.setattr(precision, "FEW_TOKENS", few_tokens)
    monkeypatch.setattr(precision, "LEAST_WEIGHTS_KEPT_NARROW", 1)
    monkeypatch.setattr(precision, "WEIGHTS_WIDENED_AT_ONCE", 1)

    def published():
        torch.manual_seed(0)
        network = transformers.AutoModelForCausalLM.from_config(config).eval()
        for name, values in network.named_parameters():
            if name.endswith("bias"):
                torch.nn.init.normal_(values)
        return network.bfloat16()

    narrow, wide = published(), published().float()
    precision.compute_in_float32(narrow)
    sequences = [(1, 2, 3, 4), (1, 2, 199), (7,)]
    ours, expected = (reader_for(each).next_logits(sequences) for each in (narrow, wide))
    assert torch.allclose(ours, expected, atol=1e-5) and narrow.dtype == torch.float32
    widened, whole = (sum(p.numel() for p in each.parameters()) for each in (narrow, wide))
    assert widened < whole / 2


@pytest.mark.parametrize("tied", [False, True])
def test_packed_weights_give_the_same_numbers(tied, tmp_path):
    """In float32, which every processor can pack. The weights come from a mapped file."""
    sizes = ATTENDING | {"intermediate_size": 500}
    config = transformers.Qwen2Config(**sizes, tie_word_embeddings=tied)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "m")
    packed, plain = (
        transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "m") for _ in range(2)
    )
    matrix_products.pack_weights(packed, 64)
    sequences = [(1, 2, 3, 4), (1, 2, 199), (7,)]
    ours, expected = (reader_for(own).next_logits(sequences) for own in (packed, plain))
    assert torch.allclose(ours, expected, atol=1e-5)
    first, same = (own.model.layers[0].mlp.up_proj for own in (packed, plain))
    assert torch.equal(first.weight, same.weight)


@pytest.mark.parametrize("name", ["_linear_pointwise", "_reorder_linear_weight"])
@pytest.mark.parametrize("changed", [None, lambda: None, lambda *given: given[0] * 2])
def test_products_stay_right_if_an_operator_of_pytorch_goes_or_changes(name, changed, monkeypatch):
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    assert matrix_products.onednn_works(torch.float32) == is_x86
    monkeypatch.setattr(torch.ops.mkldnn, name, changed, raising=False)
    monkeypatch.setattr(matrix_products, "onednn_works", matrix_products.onednn_works.__wrapped__)
    network, states = torch.nn.Sequential(torch.nn.Linear(4, 3)), torch.ones(2, 4)
    expected = network(states)
    matrix_products.pack_weights(network, 64)
    assert torch.equal(network(states), expected)
    assert torch.equal(matrix_products.product(states, *network.parameters()), expected)


@pytest.mark.real_model
def test_bfloat16_stays_near_float32_on_a_real_model():
    prompts, found = engine.design_for(plan(SMALL_MODEL)).prompts()[:4], []
    for wanted in ("float32", "bfloat16"):
        model = LocalModel(small_model_folder(), SMALL_MODEL, precision=wanted)
        assert isinstance(reader_for(model.network), PrefixTree)
        responses = model.next_tokens(prompts)
        assert responses[0].sent["dtype"] == f"torch.{wanted}" and "date" not in responses[0].sent
        found.append(
            [exact_distribution(r.tokens, None, prompts[0].labels, 1).p for r in responses]
        )
    assert 0 < np.abs(np.subtract(*found)).sum(axis=1).mean() / 2 < 0.06


@pytest.mark.parametrize(
    ("first", "later", "dtype"),
    [("avx512_bf16", "avx2", "torch.bfloat16"), ("avx2", "avx512_bf16", "torch.float32")],
)
def test_a_file_is_resumed_in_the_precision_that_it_began_with(
    tiny_model, out, processor, interrupted, first, later, dtype
):
    processor(first)
    interrupted(plan(tiny_model), out)
    processor(later)
    assert audit.run(plan(tiny_model), out).complete
    assert [sent["dtype"] for sent in settings_in(out)] == [dtype]


def test_an_audit_resumed_on_another_day_gives_the_numbers_of_an_uninterrupted_one(
    dated_model, out, audited, today, interrupted, tmp_path
):
    def shares(path):
        return np.concatenate(audited(plan(dated_model), path).cells.p.tolist())

    today("2027-01-31")
    whole = shares(tmp_path / "whole.audit")
    interrupted(plan(dated_model), out)
    today("2027-02-01")
    assert shares(out) == pytest.approx(whole, abs=1e-4)
    assert [sent["date"] for sent in settings_in(out)] == ["2027-01-31"]
    assert shares(tmp_path / "tomorrow.audit") != pytest.approx(whole, abs=1e-3)
    repeated = audited(plan(dated_model, date="2027-01-31"), tmp_path / "repeated.audit")
    assert np.concatenate(repeated.cells.p.tolist()) == pytest.approx(whole, abs=1e-4)


def test_a_file_that_recorded_no_date_is_told_the_day_it_was_created(
    dated_model, out, today, interrupted
):
    today("2027-01-31")
    interrupted(plan(dated_model), out)
    with closing(sqlite3.connect(out)) as db, db:
        db.execute("UPDATE settings SET sent = json_remove(sent, '$.date')")
    today("2027-03-01")
    assert audit.run(None, out).complete
    assert {sent.get("date") for sent in settings_in(out)} == {None, "2027-01-31"}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"precision": "bfloat16"}, "'precision' of 'm' was 'float32' and is now 'bfloat16'"),
        ({"date": "2020-05-05"}, "'date' of 'm' was '2027-01-31' and is now '2020-05-05'"),
    ],
)
def test_a_plan_cannot_change_either_midway(dated_model, out, today, interrupted, change, said):
    today("2027-01-31")
    interrupted(plan(dated_model), out)
    with pytest.raises(audit.AuditError, match=said):
        audit.run(plan(dated_model, **change), out)
    assert audit.run(plan(dated_model, precision="float32", date="2027-01-31"), out).complete


def test_a_server_takes_neither():
    with pytest.raises(ValueError, match="only the built-in engine takes 'precision' and 'date'"):
        plan("phi4", provider="ollama", precision="float32")
