"""The built-in engine writes many prompts' replies side by side, and reads a judged text once."""

import asyncio
import copy
import threading
import time
from dataclasses import replace
from threading import current_thread

import numpy as np
import pytest
import torch
import transformers

import audit
from audit import engine
from audit.collect import Consent, RunOptions
from audit.collect.engine_speed import EngineSpeed, Landed
from audit.prompts.prompt import Message
from audit.providers import first_words, pages, prefix_tree, shortcuts, writing
from audit.providers.builtin import Builtin
from audit.providers.local_model import LocalModel
from audit.providers.pages import Pages, pages_for
from audit.providers.prefix_tree import OneByOne, PrefixTree, reader_for
from audit.providers.protocol import Reply, Response
from audit.providers.writing import Order, Writer
from audit.store.follow_ups import FollowUp
from audit.store.reader import read_replies
from tests.support import toy

pytestmark = pytest.mark.real_model

TINY = {"vocab_size": 64, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
SIZES = TINY | {"intermediate_size": 32, "num_key_value_heads": 2, "initializer_range": 0.2}
ENDS = {5, 6, 7}


@pytest.fixture
def small_pages(monkeypatch):
    for module in (pages, writing):
        monkeypatch.setattr(module, "TOKENS_PER_PAGE", 4)
    monkeypatch.setattr(pages, "MOST_TOKENS_HELD", 120)
    monkeypatch.setattr(writing, "MOST_ROWS", 6)
    # It expects too little, so that rows outgrow the pool.
    monkeypatch.setattr(writing, "_USUAL_REPLY", 1)
    monkeypatch.setattr(writing, "_LEAST_GROWTH", 1)


@pytest.fixture
def rows_a_pass(monkeypatch):
    counts, advance = [], Pages.advance

    def counting(self, rows, tokens):
        counts.append(len(rows))
        return advance(self, rows, tokens)

    monkeypatch.setattr(Pages, "advance", counting)
    return counts


def one_at_a_time(network, order, seed):
    die, tokens = np.random.default_rng(seed), ()
    while len(tokens) < order.max_tokens:
        (logits,) = OneByOne(network).next_logits([order.start + tokens])
        cumulative = (logits.double() / order.temperature).softmax(-1).cumsum(0).numpy()
        if (token := int(cumulative.searchsorted(die.random()))) in ENDS:
            return tokens, False
        tokens += (token,)
    return tokens, True


@pytest.mark.parametrize(
    ("config", "takes_pages"),
    [
        (transformers.LlamaConfig(**SIZES), True),
        (transformers.Qwen2Config(**SIZES), True),
        (transformers.SmolLM3Config(**SIZES, pad_token_id=0, no_rope_layer_interval=2), True),
        (transformers.MixtralConfig(**SIZES), True),
        (transformers.GPT2Config(**TINY), True),
        (transformers.MistralConfig(**SIZES, sliding_window=24), True),
        (transformers.Gemma2Config(**SIZES, head_dim=8), False),
        (transformers.BloomConfig(**TINY), False),
    ],
    ids=lambda value: getattr(value, "model_type", value),
)
def test_any_architecture_writes_what_plain_passes_write(config, takes_pages, small_pages):
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    plain, rng = copy.deepcopy(network), np.random.default_rng(0)
    shortcuts.attend_in_blocks(network)
    reader = reader_for(network)
    pool = pages_for(network, reader)
    assert bool(pool) == takes_pages
    orders = [
        Order(
            (1, 2, 3, *rng.integers(64, size=length).tolist()), 0.7, range(length, length + n), 20
        )
        for length, n in ((1, 1), (9, 9), (4, 2), (13, 1), (5, 3), (10, 1))
    ]
    writer = Writer(reader, pool, ENDS)
    given_up = Order((9, 9), 1.0, [0], 20)
    for _ in range(2):
        writer.step([given_up, orders[0]])
    while unfinished := [order for order in orders if not order.is_finished]:
        writer.step(unfinished)
    for order in orders:
        expected = [one_at_a_time(plain, order, seed) for seed in order.seeds]
        assert order.written == dict(enumerate(expected))
    assert not pool or pool.has_room_for(pool.most_tokens)


def test_a_reply_that_outgrows_the_whole_pool_is_still_right(small_pages):
    torch.manual_seed(0)
    network = transformers.LlamaForCausalLM(transformers.LlamaConfig(**SIZES)).eval()
    shortcuts.attend_in_blocks(network)
    reader, order = reader_for(network), Order((1, 2) * 57, 1.0, range(5), 12)
    writer = Writer(reader, pages_for(network, reader), ENDS)
    while not order.is_finished:
        writer.step([order])
    expected = [one_at_a_time(network, order, seed) for seed in order.seeds]
    assert order.written == dict(enumerate(expected)) and any(cut for _, cut in expected)


def plan(model, max_tokens=6, **fields):
    models = [{"provider": "builtin", "name": model, "label": "m", "max_tokens": max_tokens}]
    asked = {"instruments": ["isear"], "personas": ["mexico"], "method": "sample", "repeats": 2}
    return audit.Plan(**asked | fields, models=models)


def replies_in(path):
    cells = [cell.id for cell in engine.contents_of(path).cells]
    return {(reply.cell, reply.repeat): reply.text for reply in read_replies(path, cells)}


def test_an_audit_writes_its_cells_together_and_a_stop_changes_no_reply(
    tiny_model, tmp_path, out, monkeypatch, rows_a_pass
):
    assert audit.run(plan(tiny_model), tmp_path / "whole.audit").complete
    whole = replies_in(tmp_path / "whole.audit")
    assert len(whole) == 42 and max(rows_a_pass) >= 21

    stop, write = threading.Event(), LocalModel.write

    def stopping_at_the_first_reply(self, orders):
        if stop.is_set():
            time.sleep(0.05)  # as a real model takes time
        if finished := write(self, orders):
            stop.set()
        return finished

    limited = plan(tiny_model, max_requests=21)
    with monkeypatch.context() as patch:
        patch.setattr(writing, "MOST_ROWS", 2)
        patch.setattr(LocalModel, "write", stopping_at_the_first_reply)
        assert not audit.run(limited, out, stop=stop).complete
    assert 0 < len(replies_in(out)) < 21
    assert audit.run(limited, out).complete and replies_in(out) == whole


def test_max_requests_holds_and_what_was_begun_is_finished(tiny_model, out):
    result = audit.run(plan(tiny_model, max_requests=5), out)
    assert not result.complete and len(replies_in(out)) == 10


def test_a_trial_writes_side_by_side(tiny_model, out, rows_a_pass):
    estimates = []

    def confirm(estimate):
        estimates.append(estimate)
        return Consent.STOP

    options = RunOptions(confirm)
    engine.run_into(out, plan(tiny_model), lambda _: None, threading.Event(), options=options)
    assert max(rows_a_pass) >= 16 and estimates[0].seconds.high > 0


def test_the_speed_leaves_out_the_time_in_which_the_engine_empties():
    def landed(seconds, tokens):
        reply = Reply("x" * tokens, "stop")
        return Landed(seconds, 40, 40, Response({}, 0, [reply], tokens_in=10, tokens_out=tokens))

    speed = EngineSpeed()
    speed.add([landed(36, 11), landed(48, 21), landed(600, 61)])
    # In 48 seconds, 30 tokens were read and 10 + 20 + 20 written, in 20 passes that count as 20
    # tokens each. A reply has 30 tokens on average.
    assert speed.pace == pytest.approx((30, 0.1, 0.9))
    assert speed.seconds_for(replies=100, fresh=4000) == pytest.approx(0.1 * 1000 + 0.9 * 3000)


def test_every_pass_is_computed_in_one_thread_which_ends_with_the_client(tiny_model, monkeypatch):
    planned, threads, load = plan(tiny_model), set(), Builtin._load
    prompts = engine.design_for(planned).prompts()[:4]

    def watched(client):
        model = load(client)
        model.network.register_forward_pre_hook(lambda *_: threads.add(current_thread()))
        return model

    async def ask():
        client = Builtin(planned.models[0], offline=True)
        written = (client.sample(prompt, 1.0, [1]) for prompt in prompts)
        await asyncio.gather(*written, *(client.next_tokens([prompt]) for prompt in prompts))
        await client.close()
        (thread,) = threads
        thread.join(60)
        assert not thread.is_alive()

    monkeypatch.setattr(Builtin, "_load", watched)
    asyncio.run(ask())


def test_one_prompt_that_is_too_long_spoils_no_other(tiny_model):
    planned = plan(tiny_model)
    first, second = engine.design_for(planned).prompts()[:2]
    too_long = replace(first, messages=(Message(role="user", content="word " * 3000),))

    async def ask():
        client = Builtin(planned.models[0], offline=True)
        asked = (client.sample(prompt, 1.0, [1]) for prompt in (first, too_long, second))
        return await asyncio.gather(*asked, return_exceptions=True)

    before, bad, after = asyncio.run(ask())
    assert "too long" in str(bad) and before.replies and after.replies


def test_a_request_holds_few_long_replies(tiny_model, monkeypatch):
    monkeypatch.setattr("audit.providers.protocol.WRITING_TOKENS", 70)
    monkeypatch.setattr("audit.providers.builtin.REPLY_TOKENS_A_REQUEST", 140)
    prompt = FollowUp("open", "m", (Message(role="user", content="Hello"),)).prompt
    client = Builtin(plan(tiny_model, max_tokens=None).models[0], offline=True)
    assert len(asyncio.run(client.sample(prompt, 1.0, range(9))).replies) == 2


@pytest.mark.parametrize("follows_blanks", [False, True])
def test_a_judged_reply_passes_through_the_network_once(
    tiny_model, out, monkeypatch, follows_blanks
):
    """Calls end within a reply's questions, and one reply is longer than a pass."""
    marks = {" zebra": 60, " apple": prefix_tree.NODES_PER_PASS + 50, " piano": 400, " lemon": 90}
    marks |= {" table": 300, " river": 50}

    def questions(stored):
        for mark, times in marks.items():
            for number in range(14):
                text = f"Read this:{mark * times}\nDoes it show feeling number {number}?"
                message = Message(role="user", content=text)
                yield FollowUp(f"{mark}{number}", "m", (message,), options=("No", "Yes"))

    passed, forward = [], PrefixTree._forward

    def counting(self, *arguments):
        def count(_, __, given):
            passed.extend(given["input_ids"][0].tolist())

        with self._network.register_forward_pre_hook(count, with_kwargs=True):
            return forward(self, *arguments)

    monkeypatch.setattr(PrefixTree, "_forward", counting)
    monkeypatch.setattr(Builtin, "prompts_per_call", 33)
    if follows_blanks:  # as when a model is likely to begin with a space
        monkeypatch.setattr(
            first_words,
            "_is_unfinished",
            lambda *given: len(given[-1].tokens) == 1 and given[-1].text == "No",
        )
    assert audit.run(toy.plan_asking(questions, tiny_model, monkeypatch.setitem), out).complete
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    assert {mark: passed.count(*tokenizer.encode(mark)) for mark in marks} == marks
    stored = engine.contents_of(out)
    assert all(stored.answer_to(question).tokens for question in questions(stored))
