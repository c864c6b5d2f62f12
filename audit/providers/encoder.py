"""A frozen text encoder."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from audit.i18n import marked, trn
from audit.providers import weights
from audit.providers.loading import failing_with, in_batches, load
from audit.providers.protocol import Notify

MOST_TOKENS = 128

# Some texts' tokens, by each text's place.
Batch = dict[int, list[int]]

_FAILED = marked(
    "'{name}' failed while encoding ({reason}); check that its files are whole and that it fits "
    "in memory, or choose a smaller model."
)


class Encoder:
    def __init__(self, name: str, offline: bool, notify: Notify) -> None:
        self._name, self._notify = name, notify
        folder, self.revision = weights.locate(name, offline, notify)
        # It would list the pretraining head and the pooler, neither of which is used.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            self._tokenizer, self._network = load(folder, name, transformers.AutoModel, None)
        finally:
            transformers.logging.set_verbosity(verbosity)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The mean of the last layer over each text's tokens."""
        rows: dict[int, torch.Tensor] = {}
        for batch in self.batches_of(texts):
            rows.update(zip(batch, self.read(batch), strict=True))
            self._notify(
                trn(
                    "{name} has read {done:,} of {count:,} texts",
                    "{name} has read {done:,} of {count:,} texts",
                    len(texts),
                    name=self._name,
                    done=len(rows),
                )
            )
        return torch.stack([rows[place] for place in range(len(texts))]).numpy()

    def batches_of(self, texts: Sequence[str]) -> list[Batch]:
        tokens = self._tokenizer(list(texts), truncation=True, max_length=MOST_TOKENS).input_ids
        return [{place: tokens[place] for place in batch} for batch in in_batches(tokens)]

    @torch.inference_mode()
    def read(self, batch: Batch) -> torch.Tensor:
        with failing_with(_FAILED, name=self._name):
            given = {"input_ids": list(batch.values())}
            padded = self._tokenizer.pad(given, return_tensors="pt").to(self._network.device)
            states: torch.Tensor = self._network(**padded).last_hidden_state.float()
        mask: torch.Tensor = padded["attention_mask"][..., None]
        return ((states * mask).sum(1) / mask.sum(1)).cpu()
