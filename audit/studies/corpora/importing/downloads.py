"""The corpora that can be downloaded from their authors, each file verified by its checksum."""

import hashlib
import http.client
import ssl
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import truststore

from audit.errors import AuditError, suggest
from audit.files import personal, replacing

_MOST_BYTES = 100_000_000


class Download(NamedTuple):
    """`files` holds each file's SHA-256."""

    title: str
    folder: str
    files: dict[str, str]


DOWNLOADS = {
    "goemotions": Download(
        "GoEmotions",
        "https://storage.googleapis.com/gresearch/goemotions/data/full_dataset",
        {
            "goemotions_1.csv": "cac049036bad5d68d1081f72b65f2cc51e4df82af05e3e22cfa747051cac1af3",
            "goemotions_2.csv": "f699ecc5aa425c1720c1d02475f1e41815244b680bd75b282eb770d2c76cd84d",
            "goemotions_3.csv": "467f1e7191af00f2e76cc7f425885c2dc304bea8aff284b10e8c460d22f2e1af",
        },
    ),
    "emobank": Download(
        "EmoBank",
        "https://raw.githubusercontent.com/JULIELab/EmoBank/"
        "248ce2a43e165a66d31aeaed83cff9641d6654e0/corpus",
        {
            "individual_reader_ratings.csv": (
                "059bdadbdc1179b29c168b96f1e0c0a31fc2b0bab5e4103bf6cf3b3e6d53e7bf"
            ),
            "raw.csv": "27e5218df8e6fd8c66ec997accf467889be5b7c18948d649a21f718c7f53215c",
        },
    ),
}


def download(key: str, notify: Callable[[str], None]) -> list[Path]:
    """The corpus's files, in the user's own folder. One that is there and whole is kept."""
    if key not in DOWNLOADS:
        raise AuditError(f"There is no download '{key}'; {suggest(key, DOWNLOADS)}")
    paths = []
    for name, checksum in DOWNLOADS[key].files.items():
        path, url = personal("downloads", key, name), f"{DOWNLOADS[key].folder}/{name}"
        if not (path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum):
            content = _fetch(url, name, notify)
            if hashlib.sha256(content).hexdigest() != checksum:
                raise AuditError(
                    f"{url} is not the file that its authors published (its checksum differs), "
                    "and was not kept; try again, or on another network."
                )
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        paths.append(path)
    return paths


def _fetch(url: str, name: str, notify: Callable[[str], None]) -> bytes:
    content = bytearray()
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urllib.request.urlopen(url, timeout=30, context=trust) as response:
            while len(content) < _MOST_BYTES and (piece := response.read(1_000_000)):
                content += piece
                notify(f"Downloading {name}: {len(content) / 1e6:.0f} MB")
    except (OSError, http.client.HTTPException) as error:
        raise AuditError(
            f"{url} could not be downloaded ({error}); check the network, or get the file "
            "elsewhere and import it."
        ) from error
    return bytes(content)
