"""Loading a Hugging Face model from its folder. No model's own code is run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from audit.errors import AuditError
from audit.i18n import marked, tr
from audit.providers.matrix_products import keep_freed_memory, pack_weights
from audit.providers.precision import (
    compute_in_float32,
    current_device,
    dtype_for,
    has_bfloat16_instructions,
)
from audit.providers.prefix_tree import NODES_PER_PASS
from audit.providers.spec import Precision

_CANNOT_LOAD = marked(
    "'{name}' cannot be loaded ({reason}); check that its files are whole and that it fits in "
    "memory, or choose a smaller model."
)
FAILED_READING = marked(
    "'{name}' failed while reading ({reason}); check that its files are whole and that it fits in "
    "memory, or choose a smaller model."
)


def load(folder: Path, name: str, kind: Any, precision: Precision | None) -> tuple[Any, Any]:
    """The tokenizer, and the network as `kind` builds it, on a GPU if there is one.

    With no `precision`, a CPU computes in float32, which gives the same numbers on any processor.
    """
    gc.collect()  # reference cycles may still hold the gigabytes of the model before
    transformers.logging.disable_progress_bar()
    device = current_device()
    dtype = dtype_for(precision or ("float32" if device.type == "cpu" else "auto"), device)
    widens = device.type == "cpu" and dtype == torch.float32
    safely = {"local_files_only": True, "trust_remote_code": False}
    with failing_with(_CANNOT_LOAD, name=name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, clean_up_tokenization_spaces=False, **safely
        )
        stored_as = "auto" if widens or dtype is None else dtype  # "auto" is as published
        # By default, transformers may download compiled layers from the hub, even when offline.
        network = kind.from_pretrained(folder, dtype=stored_as, use_kernels=False, **safely)
        if widens:
            compute_in_float32(network)
        elif device.type == "cpu" and dtype == torch.bfloat16 and has_bfloat16_instructions():
            pack_weights(network, NODES_PER_PASS)
        keep_freed_memory()
        return tokenizer, network.to(device).eval()


@contextmanager
def failing_with(message: str, **values: str) -> Iterator[None]:
    """Turn any error into a marked `message`, whose `{reason}` is the error's first line."""
    try:
        yield
    except AuditError:
        raise
    except Exception as error:  # torch, safetensors and each architecture have their own
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:160]
        raise AuditError(tr(message, reason=reason, **values)) from error


def in_batches(sequences: list[list[int]], tokens: int = 768) -> Iterator[list[int]]:
    """The sequences' places, shortest first, so that a batch needs little padding."""
    batch: list[int] = []
    for place in sorted(range(len(sequences)), key=lambda place: len(sequences[place])):
        if batch and (len(batch) + 1) * len(sequences[place]) > tokens:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
