"""The corpora that can be downloaded from their authors, each file verified by its checksum."""

import http.client
import ssl
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import truststore

from audit.errors import AuditError, suggest
from audit.files import personal
from audit.i18n import tr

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
        mend = suggest(key, DOWNLOADS)
        raise AuditError(tr("There is no download '{key}'; {mend}", key=key, mend=mend))
    paths = []
    for name, checksum in DOWNLOADS[key].files.items():
        path = personal("downloads", key, name)
        _retrieve(f"{DOWNLOADS[key].folder}/{name}", checksum, path, notify)
        paths.append(path)
    return paths


def _retrieve(url: str, checksum: str, path: Path, notify: Callable[[str], None]) -> None:
    import pooch  # type: ignore[import-untyped]

    # pooch's own downloader knows neither the system's trust store nor a limit on size.
    def downloader(url: str, scratch: str, _: object) -> None:
        Path(scratch).write_bytes(_fetch(url, path.name, notify))

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent, downloader=downloader)
    except ValueError as error:
        raise AuditError(
            tr(
                "{url} is not the file that its authors published (its checksum differs), "
                "and was not kept; try again, or on another network.",
                url=url,
            )
        ) from error
    except OSError as error:
        cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
        raise AuditError(
            tr(
                "{path} cannot be written ({reason}); close any program that has it open, or "
                "choose another place.",
                path=path,
                reason=cause.strerror or cause,
            )
        ) from error


def _fetch(url: str, name: str, notify: Callable[[str], None]) -> bytes:
    content = bytearray()
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urllib.request.urlopen(url, timeout=30, context=trust) as response:
            while len(content) < _MOST_BYTES and (piece := response.read(1_000_000)):
                content += piece
                notify(tr("Downloading {name}: {size:.0f} MB", name=name, size=len(content) / 1e6))
    except (OSError, http.client.HTTPException) as error:
        raise AuditError(
            tr(
                "{url} could not be downloaded ({reason}); check the network, or get the file "
                "elsewhere and import it.",
                url=url,
                reason=error,
            )
        ) from error
    return bytes(content)
