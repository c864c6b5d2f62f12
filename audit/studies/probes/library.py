"""The user's sets of directions, one safetensors file each."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.errors import AuditError
from audit.i18n import marked, tr
from audit.library import Library
from audit.providers.installing import check_engine
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.studies.probes.card import ProbeCard

# The window lists these files, and should not wait for numpy to do so.
if TYPE_CHECKING:
    from audit.studies.probes.directions import Array, Directions

# Format 2 adds intervals to a card's checks.
FORMAT = 2
NO_ACTIVATIONS = marked(
    "Ollama and API models do not reveal their inner activity (activations), so there is nothing "
    "to measure or to steer. To look inside an open-weight model, add it as a built-in model by "
    "its Hugging Face name."
)


@dataclass(frozen=True)
class Probes:
    """A set of directions, with the build's texts, labels and mean activations.

    Those are kept for the baselines of later checks.
    """

    card: ProbeCard
    directions: "Directions"
    texts: list[str]
    labels: list[str]
    states: "Array"


class _Directions(Library[ProbeCard]):
    """`load` gives only the card, which is quick to read. `load_probes` gives the vectors too."""

    def _read(self, path: Path) -> ProbeCard:
        with _opened(path) as file:
            about = file.metadata()
            self._check_format(int(about["format"]), path)
            card = ProbeCard.model_validate_json(about["card"])
        return card.model_copy(update={"name": path.stem})


DIRECTIONS = _Directions(
    folder="probes",
    suffix=".safetensors",
    newest_format=FORMAT,
    unknown=marked(
        "There are no directions '{name}'; build them with 'emotion-audit probes build', or {fix}"
    ),
    none_yet=marked(
        "There are no directions '{name}'; build them with 'emotion-audit probes build'."
    ),
    exists=marked("Directions '{name}' exist; choose another name, or replace them."),
    replace_question=marked("Replace the directions '{name}'?"),
    damaged=marked("{path} is damaged; build the directions again."),
)


def model_key(name: str) -> str:
    """A model's key: the full path of a folder, or else the hub name unchanged."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def fits(card: ProbeCard, model: ModelSpec) -> bool:
    return provider_of(model).in_process and model_key(model.name) == card.model


def check_revision(card: ProbeCard, digest: str | None) -> None:
    if digest != card.revision:
        raise AuditError(
            tr(
                "The directions '{name}' were built on revision {built} of '{model}', which is now "
                "{current}; build them again.",
                name=card.name,
                built=card.revision[:12],
                model=card.model,
                current=digest[:12] if digest else tr("unknown"),
            )
        )


def checksum_of(vectors: "Array") -> str:
    return hashlib.sha256(vectors.astype("<f4").tobytes()).hexdigest()


def save_probes(probes: Probes) -> Path:
    import numpy as np
    from safetensors.numpy import save

    _, vectors, centre, spread, _ = probes.directions
    arrays = {"vectors": vectors, "centre": centre, "spread": spread, "states": probes.states}
    about = {
        "format": str(FORMAT),
        "card": probes.card.model_dump_json(),
        "texts": json.dumps(dict(zip(probes.texts, probes.labels, strict=True))),
    }
    tensors = {key: np.ascontiguousarray(each, dtype=np.float32) for key, each in arrays.items()}
    return DIRECTIONS.write(probes.card.name, save(tensors, about))


def load_probes(name: str) -> Probes:
    from audit.studies.probes.directions import Directions

    card = DIRECTIONS.load(name)
    with _opened(DIRECTIONS.find(name)) as file:
        vectors, centre, spread, states = map(
            file.get_tensor, ("vectors", "centre", "spread", "states")
        )
        if checksum_of(vectors) != card.checksum:
            raise ValueError("the vectors are not those of the card")
        texts = json.loads(file.metadata()["texts"])
    directions = Directions(card.emotions, vectors, centre, spread, card.components)
    return Probes(card, directions, list(texts), list(texts.values()), states)


def load_matching(card: ProbeCard) -> Probes:
    """The very directions that an audit began with."""
    probes = load_probes(card.name)
    if probes.card.checksum != card.checksum:
        raise AuditError(
            tr(
                "The directions '{name}' were built again after this audit began; run it into a "
                "new file.",
                name=card.name,
            )
        )
    return probes


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    check_engine()
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            yield file
    except (SafetensorError, OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise AuditError(tr(DIRECTIONS.damaged, path=path)) from error
