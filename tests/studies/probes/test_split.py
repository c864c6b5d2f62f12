"""A model that is split, or pushed token by token, computes what plain passes compute."""

import numpy as np
import pytest

from audit.providers.marks import with_mark

torch = pytest.importorskip("torch")

OPENING = tuple(range(5, 45))
SEQUENCES = [(*OPENING, 50, 51), (*OPENING, 50, 52, 53), OPENING[:9], (7, 8)]


@pytest.fixture
def model(tiny_model):
    from audit.studies.probes.residual import OpenModel

    return OpenModel(tiny_model, "tiny")


def plainly(model, sequences, layer=1, vector=None):
    from audit.providers.prefix_tree import OneByOne

    added = 0 if vector is None else torch.tensor(vector, dtype=torch.float32)
    with model.hooked(layer, lambda stream: stream + added):
        return OneByOne(model.network).next_logits(sequences)


def tokens_through(block):
    counts = []
    block.input_layernorm.register_forward_hook(lambda _, __, out: counts.append(out.shape[1]))
    return counts


@pytest.mark.parametrize("is_last", [False, True])
def test_each_push_gets_its_own_logits_and_the_lower_layers_read_once(model, is_last):
    from audit.studies.probes.pushing import Pushes
    from audit.studies.probes.split import SplitModel

    layer = len(model.blocks) if is_last else 1
    vectors = np.random.default_rng(1).standard_normal((2, model.network.config.hidden_size))
    expected = [plainly(model, SEQUENCES, layer, vector) for vector in (None, *vectors)]
    assert not torch.allclose(expected[1], expected[2], atol=1e-2)
    pushes, split = Pushes(model), SplitModel(model, layer)
    marks = [0, *(pushes.mark_for(layer, vector) for vector in vectors)]
    assert split.reader is split
    read = tokens_through(model.blocks[0])
    for mark, own in zip(marks, expected, strict=True):
        found = split.next_logits([with_mark(sequence, mark) for sequence in SEQUENCES])
        assert torch.allclose(found, own, atol=1e-4)
    assert sum(read) == len(OPENING) + 4 + 2
    together = [with_mark(sequence, mark) for mark in marks for sequence in SEQUENCES]
    for reader in (split, model.reader):
        assert torch.allclose(reader.next_logits(together), torch.cat(expected), atol=1e-4)


def test_streams_are_the_same_after_all_were_forgotten(model, monkeypatch):
    from audit.studies.probes import split

    monkeypatch.setattr(split, "MOST_NUMBERS_KEPT", 1)
    forgetful = split.SplitModel(model, 1)
    streams = dict(model.streams([list(sequence) for sequence in SEQUENCES], [1]))
    for place, sequence in enumerate(SEQUENCES):
        assert forgetful.streams([sequence])[0] == pytest.approx(streams[place][0, -1], abs=1e-4)
        logits = forgetful.next_logits([sequence], later=SEQUENCES)
        assert torch.allclose(logits, plainly(model, [sequence]), atol=1e-4)


def test_a_model_whose_layers_cannot_be_skipped_is_read_whole(model):
    from audit.studies.probes.split import SplitModel

    passed_on = []
    first, last = model.blocks[0], model.blocks[-1]
    first.input_layernorm.register_forward_hook(lambda _, __, out: passed_on.append(out))
    model.network.register_forward_pre_hook(lambda *_: passed_on.clear())
    last.register_forward_hook(lambda _, __, out: out + passed_on.pop())
    assert SplitModel(model, 1).reader is model.reader


def test_replies_under_several_pushes_are_written_side_by_side(model):
    from audit.providers.writing import Order
    from audit.studies.probes.pushing import Pushes

    vectors = np.random.default_rng(2).standard_normal((3, model.network.config.hidden_size))
    expected = []
    for vector in vectors:
        sequence = OPENING
        for _ in range(6):
            sequence += (int(plainly(model, [sequence], 1, vector).argmax()),)
        expected.append(sequence[len(OPENING) :])
    pushes = Pushes(model)
    orders = [Order(with_mark(OPENING, pushes.mark_for(1, own)), 0, [1], 6) for own in vectors]
    model.write(orders)
    read = tokens_through(model.blocks[0])
    while left := [order for order in orders if not order.is_finished]:
        model.write(left)
    assert [order.written[0][0] for order in orders] == expected and len(set(expected)) == 3
    assert read == [3] * 5
