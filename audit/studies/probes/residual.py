"""A built-in model whose residual stream can be read and pushed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.loading import FAILED_READING, failing_with, in_batches
from audit.providers.local_model import LocalModel
from audit.providers.prefix_tree import LogitReader, reader_for
from audit.providers.shortcuts import layers_of
from audit.studies.probes.card import MOST_TOKENS_READ
from audit.studies.probes.directions import Array


class _Seen(Exception):
    """Ends a forward pass at the last layer that is needed."""


class OpenModel(LocalModel):
    """Layers count from 1, and the stream at a layer is what leaves that block."""

    _pushing: Any = None

    @cached_property
    def blocks(self) -> Any:
        if layers := layers_of(self.network):
            return layers
        raise AuditError(
            tr("The layers of '{name}' cannot be found; choose another model.", name=self._name)
        )

    def tokens_of(self, text: str) -> list[int]:
        """A text's tokens after a dummy, since the first position only soaks up attention."""
        start = self.tokenizer("\n").input_ids[:1]
        return [*start, *self.tokenizer(text, add_special_tokens=False).input_ids]

    @torch.inference_mode()
    def streams(
        self, sequences: list[list[int]], layers: Sequence[int]
    ) -> Iterator[tuple[int, Array]]:
        """Each sequence's place, and its stream by layer and token without the first position."""
        for batch in in_batches(sequences):
            # Padding comes last, where no real token attends to it.
            rows = [torch.tensor(sequences[place]) for place in batch]
            padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            seen = self.run_to(layers, input_ids=padded.to(self.network.device), use_cache=False)
            for place, own in zip(batch, torch.stack(seen, 1).float().cpu().numpy(), strict=True):
                yield place, own[:, 1 : len(sequences[place])]

    def sequences_of(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.tokens_of(text)[: MOST_TOKENS_READ + 1] for text in texts]

    def mean_states(self, sequences: list[list[int]], layers: Sequence[int]) -> tuple[Array, Array]:
        """Each sequence's mean stream by layer, and each layer's sum of norms over all tokens."""
        means, norms = {}, np.zeros(len(layers))
        for place, stream in self.streams(sequences, layers):
            means[place] = stream.mean(axis=1)
            norms += np.linalg.norm(stream, axis=-1).sum(axis=1)
        return np.stack([means[place] for place in range(len(sequences))]), norms

    def run_to(self, layers: Sequence[int], **inputs: Any) -> list[torch.Tensor]:
        """The stream at each of these layers, in rising order. Later ones are not computed."""
        seen: list[torch.Tensor] = []

        def keep(stream: torch.Tensor) -> torch.Tensor:
            seen.append(stream)
            if len(seen) == len(layers):
                raise _Seen
            return stream

        with failing_with(FAILED_READING, name=self._name), ExitStack() as hooks, suppress(_Seen):
            for layer in layers:
                hooks.enter_context(self._hooked(layer, keep))
            self.network(**inputs)
        return seen

    def projector(self, layer: int, onto: Array) -> LogitReader:
        """Gives the last token's stream along these vectors, sharing prefixes as answering does."""
        return reader_for(_Projecting(self, layer, onto))

    def push(self, layer: int, vector: Array) -> None:
        """From now on, add this vector at every position, in the place of any earlier one."""
        self.release()
        added = torch.tensor(vector).to(self.network.device, self.network.dtype)
        self._pushing = self._hooked(layer, partial(torch.add, other=added))

    def release(self) -> None:
        if self._pushing:
            self._pushing.remove()
        self.forget()

    def _hooked(self, layer: int, change: Callable[[torch.Tensor], torch.Tensor]) -> Any:
        def hook(_: Any, __: Any, output: Any) -> Any:
            return (change(output[0]), *output[1:]) if isinstance(output, tuple) else change(output)

        return self.blocks[layer - 1].register_forward_hook(hook)


class _Projecting:
    """Stands in for a network, with projections in the place of logits."""

    def __init__(self, model: OpenModel, layer: int, onto: Array) -> None:
        network = model.network
        self.config, self.device, self.dtype = network.config, network.device, network.dtype
        self.get_decoder = network.get_decoder
        self._model, self._layer = model, layer
        self._onto = torch.tensor(onto, dtype=torch.float32, device=self.device)

    def __call__(self, logits_to_keep: int | torch.Tensor, **inputs: Any) -> Any:
        (stream,) = self._model.run_to([self._layer], **inputs)
        kept = slice(-1, None) if isinstance(logits_to_keep, int) else logits_to_keep
        return SimpleNamespace(logits=stream[:, kept].float() @ self._onto.T)
