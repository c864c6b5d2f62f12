"""A model split at one layer, so that the layers up to it read each token only once.

Every steer of a prompt has the same stream up to the steered layer, and so do an agent's state and
its prompt. Each node of the sequences' prefix tree gets a number, under which its stream is kept.
The readers of both halves get those numbers in the place of tokens.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import torch

from audit.providers.marks import MARK_STEP, Tokens, mark_of, unmarked, with_mark
from audit.providers.prefix_tree import LogitReader, OneByOne, agrees, trial_sequences
from audit.studies.probes.residual import OpenModel

# Past so many numbers in the kept streams, all of them are forgotten.
MOST_NUMBERS_KEPT = 2**26
_SEQUENCES_AT_ONCE = 64
_ROOT = -1


class SplitModel:
    """Gives the stream at `layer`, and, as a `LogitReader`, the logits that follow from it."""

    def __init__(self, model: OpenModel, layer: int) -> None:
        self._model, self._layer, self.longest = model, layer, model.reader.longest
        self._most_nodes = MOST_NUMBERS_KEPT // model.network.config.get_text_config().hidden_size
        self._forget()

    @cached_property
    def reader(self) -> LogitReader:
        """This reader if a trial shows that it matches ordinary passes, or else the model's own."""
        network = self._model.network
        trial = trial_sequences(network)
        try:
            works = agrees(network, self.next_logits(trial), OneByOne(network).next_logits(trial))
        except Exception:  # layers that pass on more than the stream can fail in any way
            works = False
        return self if works else self._model.reader

    def streams(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        """The stream at each sequence's last token, in float32 on the CPU."""
        rows = []
        for start in range(0, len(sequences), _SEQUENCES_AT_ONCE):
            paths = self._read(sequences[start : start + _SEQUENCES_AT_ONCE])
            rows.append(torch.stack([self._streams[path[-1]] for path in paths]))
        return torch.cat(rows).float().cpu()

    def next_logits(
        self, sequences: Sequence[Tokens], later: Sequence[Tokens] = ()
    ) -> torch.Tensor:
        self._read(sequences, later)
        return self._upper.next_logits(*([*map(self._marked, own)] for own in (sequences, later)))

    def passes(self, sequences: Sequence[Tokens]) -> Iterator[list[Tokens]]:
        by_path = {self._marked(sequence): sequence for sequence in sequences}
        return ([by_path[path] for path in group] for group in self._upper.passes([*by_path]))

    def _forget(self) -> None:
        # (parent's number, token) -> number
        self._nodes: dict[tuple[int, int], int] = {}
        self._tokens: list[int] = []
        self._streams: dict[int, torch.Tensor] = {}
        network, kind = self._model.network, type(self._model.reader)
        # With no layers in sight, a reader takes no shortcut that would leave a stream unfinished.
        self._lower = kind(_stand_in(network, self._run_lower, torch.nn.Module))
        self._upper = kind(_stand_in(network, self._run_upper, network.get_decoder))

    def _read(self, sequences: Sequence[Tokens], later: Sequence[Tokens] = ()) -> list[Tokens]:
        """The sequences' paths, once the stream of each node on them is known."""
        if len(self._tokens) > self._most_nodes:
            self._forget()
        paths = [self._path(sequence) for sequence in sequences]
        if unread := [path for path in paths if path[-1] not in self._streams]:
            self._lower.next_logits(unread, [self._path(sequence) for sequence in later])
        return paths

    def _path(self, sequence: Tokens) -> Tokens:
        path, node = [], _ROOT
        for token in unmarked(sequence):
            node = self._nodes.setdefault((node, token), len(self._tokens))
            if node == len(self._tokens):
                self._tokens.append(token)
            path.append(node)
        return tuple(path)

    def _marked(self, sequence: Tokens) -> Tokens:
        return with_mark(self._path(sequence), mark_of(sequence))

    def _run_lower(self, input_ids: torch.Tensor, logits_to_keep: Any, **inputs: Any) -> Any:
        nodes = input_ids[0].tolist()
        tokens = input_ids.new_tensor([[self._tokens[node] for node in nodes]])
        (stream,) = self._model.run_to([self._layer], input_ids=tokens, **inputs)
        for node, own in zip(nodes, stream[0], strict=True):
            if node not in self._streams:
                self._streams[node] = own.clone()  # a view would keep the whole pass
        kept = slice(-1, None) if isinstance(logits_to_keep, int) else logits_to_keep
        return SimpleNamespace(logits=stream[:, kept, :0])

    def _run_upper(self, input_ids: torch.Tensor, **inputs: Any) -> Any:
        nodes = unmarked(input_ids[0].tolist())
        marks = input_ids - input_ids % MARK_STEP
        tokens = marks + input_ids.new_tensor([[self._tokens[node] for node in nodes]])
        stream = torch.stack([self._streams[node] for node in nodes])[None]
        with _giving(self._model.blocks[: self._layer], stream):
            return self._model.network(input_ids=tokens, **inputs)


class _StandIn(SimpleNamespace):
    def __call__(self, **inputs: Any) -> Any:
        return self.run(**inputs)


def _stand_in(network: Any, run: Callable[..., Any], get_decoder: Callable[[], Any]) -> _StandIn:
    """What a reader needs of a network, with `run` for its forward pass."""
    alike = {name: getattr(network, name) for name in ("config", "device", "dtype")}
    return _StandIn(run=run, get_decoder=get_decoder, **alike)


@contextmanager
def _giving(blocks: Sequence[Any], stream: torch.Tensor) -> Iterator[None]:
    """Make the blocks give this stream without computing. Their hooks still run."""
    for block in blocks:
        block.forward = lambda *_, **__: stream
    try:
        yield
    finally:
        for block in blocks:
            del block.forward
