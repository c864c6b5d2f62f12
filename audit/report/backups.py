"""An export replaces its target. Whatever else stood there is first set aside."""

import codecs
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from audit.files import replacing
from audit.i18n import tr

# How our CSV files begin: the replies, and a corpus's calibrated labels.
_OWN_HEADERS = (b"cell,kind,order,model,", b"model,instrument,task,language,")


@contextmanager
def keeping_foreign(path: Path, notify: Callable[[str], None]) -> Iterator[None]:
    if not path.is_file() or not path.stat().st_size or _is_ours(path):
        yield
        return
    backup = next(each for each in _backup_names(path) if not each.exists())
    with replacing(backup) as scratch:
        shutil.copy2(path, scratch)
    try:
        yield
    except Exception:  # the target is replaced only by a whole export
        backup.unlink()
        raise
    notify(
        tr(
            "{path} held something other than an export; that is kept as {backup}.",
            path=path,
            backup=backup,
        )
    )


def _backup_names(path: Path) -> Iterator[Path]:
    yield path.with_suffix(f".backup{path.suffix}")
    yield from (path.with_suffix(f".backup-{number}{path.suffix}") for number in count(2))


def _is_ours(path: Path) -> bool:
    """One that another program has saved since may hold the user's own work."""
    with suppress(OSError, KeyError, zipfile.BadZipFile):
        match path.suffix.lower():
            case ".csv":
                with path.open("rb") as file:
                    return file.read(3) == codecs.BOM_UTF8 and file.read(99).startswith(
                        _OWN_HEADERS
                    )
            case ".pdf":
                content = path.read_bytes()
                unchanged = content.count(b"%%EOF") == 1
                return unchanged and b"/Creator(Typst" in content and b"plan.toml" in content
            case ".xlsx":
                with zipfile.ZipFile(path) as book:
                    # The version that XlsxWriter gives, and no spreadsheet program of today.
                    unchanged = b">12.0000<" in book.read("docProps/app.xml")
                    return unchanged and b'name="codebook"' in book.read("xl/workbook.xml")
    return False
