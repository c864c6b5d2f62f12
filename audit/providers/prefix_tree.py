"""Next-token logits for many sequences, computing each shared prefix once.

The sequences' prefix tree is laid out flat. Each node keeps its depth as its position and attends
only to its ancestors, so it gets what it would get in a sequence of its own.
"""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, Protocol

import torch
from transformers.cache_utils import Cache, DynamicLayer

from audit.providers.marks import Tokens
from audit.providers.shortcuts import blocks_of, last_feed_forward, only_for

# Bounds the activations and the mask of one forward pass.
NODES_PER_PASS = 768

# The trial's error, as a share of how much its sequences' logits differ from each other. Rounding
# to 16 bits gives a few percent, and a mask that is ignored gives about half or more.
_TOLERANCE, _TOLERANCE_IN_16_BITS = 1e-3, 0.2

_ROOT = -1
_WINDOWS = ("sliding_window", "attention_chunk_size")


class LogitReader(Protocol):
    # A sequence of more tokens shares no work with any other.
    longest: float

    def next_logits(
        self, sequences: Sequence[Tokens], later: Sequence[Tokens] = ()
    ) -> torch.Tensor:
        """One float32 row on the CPU for each sequence. What `later` ones can use is kept."""

    def passes(self, sequences: Sequence[Tokens]) -> Iterator[list[Tokens]]:
        """The distinct sequences, in groups that take one pass if each is read as it comes."""


def reader_for(network: Any) -> "PrefixTree | OneByOne":
    """A `PrefixTree` if a trial shows that it matches ordinary passes, or else `OneByOne`."""
    if network.device.type == "cpu":
        # Otherwise transformers copies shared attention heads whenever there is a mask.
        os.environ.setdefault("TRANSFORMERS_SDPA_FORCE_GQA", "1")
    plain = OneByOne(network)
    config = network.config.get_text_config()
    # GPT-Neo counts its window in cache slots, not positions, and the trial is too short to tell.
    if getattr(config, "window_size", None):
        return plain
    trial = trial_sequences(network)
    longer = [(*sequence, sequence[0]) for sequence in trial]
    tree = PrefixTree(network)
    try:
        for sequences in (trial, longer):
            if not agrees(network, tree.next_logits(sequences), plain.next_logits(sequences)):
                return plain
    except Exception:  # an architecture that takes no such mask can fail in any way
        return plain
    return tree


def trial_sequences(network: Any) -> list[Tokens]:
    # Ordinary tokens, since the first of a vocabulary are often untrained and so noisy. A long
    # first branch puts the others' slots far from their positions.
    first = network.config.get_text_config().vocab_size // 4
    steps = [(0, 1, *range(2, 18)), (0, 1, 18, 19, 20), (0, 21)]
    return [tuple(first + step for step in own) for own in steps]


def agrees(network: Any, found: torch.Tensor, expected: torch.Tensor) -> bool:
    """Whether a trial's logits differ from those of plain passes by rounding alone."""
    tolerance = _TOLERANCE if network.dtype == torch.float32 else _TOLERANCE_IN_16_BITS
    return bool((found - expected).norm() <= tolerance * (expected - expected.mean(dim=0)).norm())


def _shared_length(one: Tokens, other: Tokens) -> int:
    return sum(takewhile(bool, (a == b for a, b in zip(one, other, strict=False))))


class OneByOne:
    longest: float = 0

    def __init__(self, network: Any) -> None:
        self._network = network

    def passes(self, sequences: Sequence[Tokens]) -> Iterator[list[Tokens]]:
        return ([sequence] for sequence in dict.fromkeys(sequences))

    def states_of(self, sequence: Tokens) -> None:
        return None

    @torch.inference_mode()
    def next_logits(
        self, sequences: Sequence[Tokens], later: Sequence[Tokens] = ()
    ) -> torch.Tensor:
        rows = []
        for sequence in sequences:
            tokens = torch.tensor([sequence], device=self._network.device)
            output = self._network(input_ids=tokens, use_cache=False, logits_to_keep=1)
            rows.append(output.logits[0, -1].float().cpu())
        return torch.stack(rows)


class _RoomyLayer(DynamicLayer):
    """A cache layer with room to grow. The usual one copies itself at every token."""

    _rooms: tuple[torch.Tensor, ...] = ()

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        states, used = (key_states, value_states), self.get_seq_length()
        needed = used + key_states.shape[-2]
        if not self._rooms or needed > self._rooms[0].shape[-2]:
            rooms = tuple(s.new_empty(*s.shape[:2], needed * 3 // 2, s.shape[-1]) for s in states)
            for room, old in zip(rooms, self._rooms, strict=False):
                room[:, :, :used] = old[:, :, :used]
            self._rooms = rooms
        for room, new in zip(self._rooms, states, strict=True):
            room[:, :, used:needed] = new
        self.is_initialized = True
        self.keys, self.values = keys, values = [room[:, :, :needed] for room in self._rooms]
        return keys, values

    def keep(self, slots: torch.Tensor) -> None:
        if not self._rooms:  # a layer that the passes skip
            return
        for room in self._rooms:
            room[:, :, : len(slots)] = room[:, :, slots]
        self.keys, self.values = (room[:, :, : len(slots)] for room in self._rooms)


class PrefixTree:
    """Keeps the keys and values of its last pass, so that the next can build on them."""

    def __init__(self, network: Any) -> None:
        self._network = network
        config = network.config.get_text_config()
        # The tree's mask has no window, which is the same thing only while a sequence fits in it.
        self.longest: float = min(getattr(config, name, None) or math.inf for name in _WINDOWS)
        self._feed_forward = last_feed_forward(network)
        self._cache = Cache(layer_class_to_replicate=_RoomyLayer)
        # (parent's slot, token) -> slot in the cache
        self._slots: dict[tuple[int, int], int] = {}
        self._used = 0

    @torch.inference_mode()
    def next_logits(
        self, sequences: Sequence[Tokens], later: Sequence[Tokens] = ()
    ) -> torch.Tensor:
        if max(map(len, sequences)) > self.longest:
            return OneByOne(self._network).next_logits(sequences)
        rows: dict[Tokens, torch.Tensor] = {}
        unread = set(sequences)
        for batch in self.passes(sequences):
            unread.difference_update(batch)
            rows.update(zip(batch, self._forward(batch, [*unread, *later]), strict=True))
        return torch.stack([rows[sequence] for sequence in sequences])

    @torch.inference_mode()
    def states_of(self, sequence: Tokens) -> torch.Tensor | None:
        """The sequence's cached keys and values, (layers, 2, heads, tokens, size), or None."""
        if len(path := self._slots_of(sequence)) < len(sequence):
            return None
        slots = torch.tensor(path, device=self._network.device)
        layers: list[Any] = self._cache.layers
        states = [own[0].index_select(1, slots) for one in layers for own in (one.keys, one.values)]
        return torch.unflatten(torch.stack(states), 0, (len(layers), 2))

    def passes(self, sequences: Sequence[Tokens]) -> Iterator[list[Tokens]]:
        batch: list[Tokens] = []
        nodes = 0
        for sequence in sorted(set(sequences)):
            shared = _shared_length(batch[-1], sequence) if batch else 0
            fresh = len(sequence) - max(shared, len(self._cached_path(sequence)))
            if batch and nodes + fresh > NODES_PER_PASS:
                yield batch
                batch, nodes = [], 0
            batch.append(sequence)
            nodes += fresh
        yield batch

    def _cached_path(self, sequence: Tokens) -> list[int]:
        """The slots of the longest cached prefix.

        The last token is left out, since logits are not cached.
        """
        return self._slots_of(sequence[:-1])

    def _slots_of(self, sequence: Tokens) -> list[int]:
        path: list[int] = []
        slot = _ROOT
        for token in sequence:
            slot = self._slots.get((slot, token), _ROOT)
            if slot == _ROOT:
                break
            path.append(slot)
        return path

    def _forward(self, batch: list[Tokens], later: list[Tokens]) -> torch.Tensor:
        paths = self._keep_only([self._cached_path(each) for each in batch + later])[: len(batch)]
        cached = self._used
        tokens: list[int] = []
        depths: list[int] = []
        # The rows that each sequence adds, from and to, and the nodes that lead to them.
        branches: list[tuple[int, int, list[int]]] = []
        fresh: dict[tuple[int, int], int] = {}
        for sequence, path in zip(batch, paths, strict=True):
            first = len(tokens)
            for token in sequence[len(path) :]:
                node = (path[-1] if path else _ROOT, token)
                if node not in fresh:
                    fresh[node] = cached + len(tokens)
                    tokens.append(token)
                    depths.append(len(path))
                path.append(fresh[node])
            branches.append((first, len(tokens), path[: len(path) - (len(tokens) - first)]))
        self._slots = fresh | self._slots
        dtype, device = self._network.dtype, self._network.device
        mask = torch.full((len(tokens), cached + len(tokens)), torch.finfo(dtype).min, dtype=dtype)
        for first, end, before in branches:
            mask[first:end, before] = 0
            mask[first:end, cached + first : cached + end].triu_(diagonal=1)
        mask, read = mask.to(device), torch.tensor([p[-1] - cached for p in paths], device=device)
        with only_for(read, self._feed_forward, len(tokens)):
            logits: torch.Tensor = self._network(
                input_ids=torch.tensor([tokens], device=device),
                position_ids=torch.tensor([depths], device=device),
                attention_mask=mask[None, None],
                tree_blocks=blocks_of(mask),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=read,
            ).logits
        self._used += len(tokens)
        return logits[0].float().cpu()

    def _keep_only(self, paths: list[list[int]]) -> list[list[int]]:
        """Drop cached nodes on none of `paths` if they exceed 20%. Returns the renumbered paths."""
        kept = sorted({slot for path in paths for slot in path})
        if len(kept) >= 0.8 * self._used:
            return paths
        self._used = len(kept)
        moved = {_ROOT: _ROOT} | {slot: place for place, slot in enumerate(kept)}
        self._slots = {
            (moved[parent], token): moved[slot]
            for (parent, token), slot in self._slots.items()
            if slot in moved
        }
        index = torch.tensor(kept, dtype=torch.long, device=self._network.device)
        layers: list[Any] = self._cache.layers
        for layer in layers:
            layer.keep(index)
        return [[moved[slot] for slot in path] for path in paths]
