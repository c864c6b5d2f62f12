"""A built-in model whose stream is pushed, with a push of its own for each sequence of a pass."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import torch

from audit.prompts.prompt import Prompt
from audit.providers.marks import MARK_STEP, Tokens, with_mark
from audit.providers.prefix_tree import LogitReader
from audit.providers.protocol import Response
from audit.studies.probes.card import Steer, steer_of
from audit.studies.probes.directions import Array
from audit.studies.probes.residual import OpenModel
from audit.studies.probes.split import SplitModel


class Pushes:
    """Adds a vector to the stream at every token that carries the vector's mark."""

    def __init__(self, model: OpenModel) -> None:
        self._model = model
        self._marks_in_pass = torch.empty(0)
        self._by_layer: dict[int, dict[int, torch.Tensor]] = {}
        model.network.register_forward_pre_hook(self._take_marks, with_kwargs=True)

    def mark_for(self, layer: int, vector: Array) -> int:
        network = self._model.network
        if layer not in self._by_layer:
            self._by_layer[layer] = {}
            self._model.hooked(layer, partial(self._pushed, self._by_layer[layer]))
        mark = MARK_STEP * (1 + sum(map(len, self._by_layer.values())))
        self._by_layer[layer][mark] = torch.tensor(vector).to(network.device, network.dtype)
        return mark

    def _take_marks(self, _: Any, given: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        tokens = named["input_ids"] % MARK_STEP
        self._marks_in_pass = named["input_ids"] - tokens
        return given, named | {"input_ids": tokens}

    def _pushed(self, vectors: dict[int, torch.Tensor], stream: torch.Tensor) -> torch.Tensor:
        for mark in vectors.keys() & set(self._marks_in_pass.unique().tolist()):
            stream = stream + (self._marks_in_pass == mark)[..., None] * vectors[mark]
        return stream


class SteeredModel(OpenModel):
    """Answers each prompt under its own steer, once `steer_by` has said what a steer adds."""

    def steer_by(self, push_of: Callable[[Steer], tuple[int, Array]]) -> None:
        """`push_of` gives a steer's layer and vector."""
        self._push_of, self._pushes = push_of, Pushes(self)
        self._marks: dict[Steer, tuple[int, int]] = {}
        self._splits: dict[int, SplitModel] = {}

    def encode(self, prompt: Prompt) -> Tokens:
        return with_mark(super().encode(prompt), self._layer_and_mark(prompt)[1])

    def next_tokens(
        self, prompts: Sequence[Prompt], reader: LogitReader | None = None
    ) -> list[Response]:
        responses = []
        for layer, alike in groupby(prompts, lambda prompt: self._layer_and_mark(prompt)[0]):
            if layer and layer not in self._splits:
                self._splits[layer] = SplitModel(self, layer)
            own = self._splits[layer].reader if layer else reader
            responses += super().next_tokens(list(alike), own)
        return responses

    def _layer_and_mark(self, prompt: Prompt) -> tuple[int, int]:
        """Both are 0 for a prompt that is not steered."""
        if not (steer := steer_of(prompt)):
            return 0, 0
        if steer not in self._marks:
            layer, vector = self._push_of(steer)
            self._marks[steer] = layer, self._pushes.mark_for(layer, vector)
        return self._marks[steer]
