"""A model's mean activations on many texts. They are saved as they come, so a reading resumes."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from audit.collect.progress import Countdown
from audit.files import personal, replacing
from audit.i18n import tr
from audit.providers.loading import in_batches
from audit.providers.protocol import Notify
from audit.studies.probes.directions import Array
from audit.studies.probes.residual import OpenModel
from audit.words import duration

DAYS_KEPT_UNFINISHED = 30


class TextStates(NamedTuple):
    """`means` is by text, layer and unit. `norms` is each layer's mean norm over all tokens."""

    means: Array
    norms: Array


@contextmanager
def resumable(revision: str, texts: Sequence[str], layer: int | None = None) -> Iterator[Path]:
    """A folder for this very reading, which is removed once the work inside has succeeded."""
    name = hashlib.sha256(json.dumps([revision, texts, layer]).encode()).hexdigest()[:16]
    folder = personal("unfinished", name)
    for other in folder.parent.glob("*"):
        with suppress(OSError):
            days = (time.time() - other.stat().st_mtime) / 86400
            if other != folder and days > DAYS_KEPT_UNFINISHED:
                shutil.rmtree(other)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def read_texts(
    model: OpenModel, texts: Sequence[str], layers: Sequence[int], folder: Path, notify: Notify
) -> TextStates:
    """Read the texts that `folder` lacks, and save each batch there."""
    sequences = model.sequences_of(texts)
    batches = list(in_batches(sequences))
    paths = [folder / f"{batch[0]}-{len(batch)}.safetensors" for batch in batches]
    costs = [len(batch) * len(sequences[batch[-1]]) for batch in batches]
    width = model.network.config.get_text_config().hidden_size
    means, norms = np.empty((len(texts), len(layers), width), np.float32), np.zeros(len(layers))
    countdown, done = Countdown(), 0
    for number, (batch, path) in enumerate(zip(batches, paths, strict=True)):
        if not (part := _saved(path)):
            notify(_progress(done, len(texts), countdown, sum(costs[:number]) / sum(costs)))
            own, lengths = model.mean_states([sequences[place] for place in batch], layers)
            part = {"means": own, "norms": lengths}
            with replacing(path) as scratch:
                scratch.write_bytes(save(part))
        means[batch], done = part["means"], done + len(batch)
        norms += part["norms"]
    return TextStates(means, norms / sum(len(sequence) - 1 for sequence in sequences))


def _saved(path: Path) -> dict[str, Array] | None:
    with suppress(OSError, SafetensorError):  # not read yet, or cut short by a power failure
        return load_file(path)
    return None


def _progress(done: int, total: int, countdown: Countdown, fraction: float) -> str:
    if (seconds := countdown.seconds_left(fraction)) is None:
        return tr("Read {done:,} of {total:,} texts", done=done, total=total)
    return tr(
        "Read {done:,} of {total:,} texts; time left: {time}",
        done=done,
        total=total,
        time=duration(seconds),
    )
