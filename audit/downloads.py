"""Downloading a file from its authors, verified by its checksum."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from audit.errors import AuditError, suggest
from audit.files import personal
from audit.i18n import StoredMessage, marked, tr


class Download(NamedTuple):
    """A downloadable data set.

    `files` maps file names to checksums, which are prefixed with their algorithm unless it is
    SHA-256.

    `url` is the files' folder, or the file's own address if `is_one_file`. `offer` is the
    untranslated text of its button.
    """

    title: str
    url: str
    files: dict[str, str]
    is_one_file: bool = False
    most_bytes: int = 100_000_000
    offer: str = marked("Download {corpus}")


def fetch(key: str, offers: Mapping[str, Download], notify: Callable[[str], None]) -> list[Path]:
    """The offer's files, in the user's own folder."""
    if key not in offers:
        fix = suggest(key, offers)
        raise AuditError(tr("There is no download '{key}'; {fix}", key=key, fix=fix))
    offer, paths = offers[key], []
    for name, checksum in offer.files.items():
        url = offer.url if offer.is_one_file else f"{offer.url}/{name}"
        path = personal("downloads", key, name)
        _retrieve(url, checksum, path, offer.most_bytes, notify)
        paths.append(path)
    return paths


def _retrieve(
    url: str, checksum: str, path: Path, most_bytes: int, notify: Callable[[str], None]
) -> None:
    """Download a file and verify its checksum. An intact existing file is kept."""
    import pooch  # type: ignore[import-untyped]

    # pooch's own downloader knows neither the system's trust store nor a limit on size.
    def downloader(url: str, scratch: str, _: object) -> None:
        with Path(scratch).open("wb") as file:
            for piece in _pieces(url):
                file.write(piece)
                size = file.tell()
                notify(tr("Downloading {name}: {size:.0f} MB", name=path.name, size=size / 1e6))
                if size >= most_bytes:
                    break

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, checksum, path.name, path.parent, downloader=downloader)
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
            StoredMessage("cannot-write", path=path, reason=cause.strerror or cause)
        ) from error


def _pieces(url: str) -> Iterator[bytes]:
    # Late, since the window lists the downloads before its first paint.
    import http.client
    import ssl
    import urllib.request

    import truststore

    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urllib.request.urlopen(url, timeout=30, context=trust) as response:
            while piece := response.read(1_000_000):
                yield piece
    except (OSError, http.client.HTTPException) as error:
        raise AuditError(
            tr(
                "{url} could not be downloaded ({reason}); check the network, or get the file "
                "elsewhere and import it.",
                url=url,
                reason=error,
            )
        ) from error
