"""The rows of a CSV or TSV file, one at a time."""

import codecs
import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from audit.documents import encoding_of
from audit.errors import AuditError
from audit.i18n import tr
from audit.tabular.encodings import about_encoding, known_encoding, wrong_encoding
from audit.tabular.limits import check_size, unreadable

_HEAD_ROWS, _HEAD_CHARACTERS = 60, 130_000
_ZIPPED = re.compile(r"(?!__MACOSX).*\.(?:csv|tsv|txt)", re.I)
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\n]*\n', re.I)
_BADLY_QUOTED = re.compile(r'(?:^|\t)"(?!(?:[^"\t]|"")*"(?:\t|$))')


class TextFile:
    """`told` says how it is read."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path, self._warned = path, False
        self._encoding = known_encoding(encoding) if encoding else self._guessed()
        with self._lines() as lines:
            self.told = [about_encoding(path, self._encoding, lines)]
        with self._lines() as lines:
            head = lines.read(_HEAD_CHARACTERS)
        declared = _DECLARED.match(head)
        self._skipped = 1 if declared else 0
        self._delimiter = (
            declared[1] if declared else max("\t;,|", key=lambda d: _regularity(head, d))
        )
        self._quoted = not (self._delimiter == "\t" and self._has_quotes_as_text())
        if not self._quoted:
            self.told.append(tr("Its quote marks do not pair up, so they were read as text."))

    def rows(self) -> Iterator[list[str]]:
        with self._lines() as lines:
            body = islice(lines, self._skipped, None)
            reader = csv.reader(
                body,
                delimiter=self._delimiter,
                quoting=csv.QUOTE_MINIMAL if self._quoted else csv.QUOTE_NONE,
                skipinitialspace=True,
                strict=True,
            )
            last = 0
            try:
                for row in reader:
                    if reader.line_num > last + 1:
                        self._check_not_merged(row, self._skipped + last + 1)
                    last = reader.line_num
                    yield row
            except csv.Error as error:
                raise AuditError(
                    tr(
                        "{path} is broken near line {line} ({reason}); look for a stray quote "
                        "mark, or save it again as CSV or .xlsx.",
                        path=self._path,
                        line=self._skipped + last + 1,
                        reason=error,
                    )
                ) from error

    def _guessed(self) -> str:
        with self._bytes() as file:
            return codecs.lookup(encoding_of(file.read(), self._path)).name

    def _has_quotes_as_text(self) -> bool:
        """Many programs write TSV without quoting. Every line then has the same tabs."""
        tabs, badly_quoted = set(), False
        with self._lines() as lines:
            for line in filter(str.strip, islice(lines, self._skipped, None)):
                tabs.add(line.count("\t"))
                badly_quoted = badly_quoted or ('"' in line and bool(_BADLY_QUOTED.search(line)))
        return badly_quoted and len(tabs) == 1

    def _check_not_merged(self, row: list[str], line: int) -> None:
        """A stray quote mark makes one value of several rows. Prose has spaces after commas."""
        separator = re.escape(self._delimiter) + ("" if self._delimiter == "\t" else r"\S")
        for value in row:
            if "\n" not in value or not re.search(separator, value):
                continue
            inner = {each.count(self._delimiter) for each in value.split("\n")[1:-1]}
            if inner == {len(row) - 1}:
                raise csv.Error(tr("a quoted value runs over what look like whole rows"))
            if not self._warned:
                self._warned = True
                self.told.append(
                    tr(
                        "From line {line}, several lines in quote marks were read as one value. If "
                        "they are rows, remove the stray quote mark there.",
                        line=line,
                    )
                )

    @contextmanager
    def _lines(self) -> Iterator[IO[str]]:
        encoding = "utf-8-sig" if self._encoding == "utf-8" else self._encoding
        try:
            with self._bytes() as file, io.TextIOWrapper(file, encoding) as lines:
                yield lines
        except UnicodeError as error:
            raise wrong_encoding(self._path, self._encoding) from error

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        path = self._path
        try:
            with ExitStack() as stack:
                if path.suffix.lower() != ".zip":
                    yield stack.enter_context(path.open("rb"))
                    return
                archive = stack.enter_context(zipfile.ZipFile(path))
                tables = [each for each in archive.infolist() if _ZIPPED.fullmatch(each.filename)]
                if len(tables) != 1:
                    raise AuditError(
                        tr(
                            "{path} must hold one CSV or TSV file; unpack it, and choose.",
                            path=path,
                        )
                    )
                check_size(path, tables[0].file_size)
                yield stack.enter_context(archive.open(tables[0]))
        except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError) as error:
            raise unreadable(path, error) from error


def _regularity(head: str, delimiter: str) -> tuple[int, int]:
    rows = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(map(len, islice(rows, _HEAD_ROWS)))
    return max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
