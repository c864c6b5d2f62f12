"""A built-in model whose residual stream can be read and changed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch

from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.loading import FAILED_READING, failing_with, in_batches
from audit.providers.local_model import LocalModel
from audit.providers.shortcuts import layers_of
from audit.studies.probes.card import MOST_TOKENS_READ
from audit.studies.probes.directions import Array


class _Seen(Exception):
    """Ends a forward pass at the last layer that is needed."""


class OpenModel(LocalModel):
    """Layers count from 1, and the stream at a layer is what leaves that block."""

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
                hooks.enter_context(self.hooked(layer, keep))
            self.network(**inputs)
        return seen

    def hooked(self, layer: int, change: Callable[[torch.Tensor], torch.Tensor]) -> Any:
        """Pass the layer's stream through `change`, until the returned handle is removed."""

        def hook(_: Any, __: Any, output: Any) -> Any:
            return (change(output[0]), *output[1:]) if isinstance(output, tuple) else change(output)

        return self.blocks[layer - 1].register_forward_hook(hook)
