"""Running typst, and finding out which characters the installed fonts can show."""

import json
import re
import shutil
import time
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import matplotlib
import typst
from matplotlib.ft2font import FT2Font

from audit.errors import AuditError
from audit.files import scratch_folder
from audit.i18n import marked, tr

FONT_ADVICE = marked(
    "install a font that has it (for Japanese, Noto Sans CJK: on Debian and Ubuntu, "
    "'sudo apt install fonts-noto-cjk')"
)

_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")


class _NoFont(AuditError):
    pass


def check_font_for(text: str) -> None:
    """Raise the error that an export would, if no installed font can set this text."""
    with scratch_folder() as folder:
        source = folder / "trial.typ"
        source.write_text(
            f'#set document(title: "Trial")\n#{json.dumps(text, ensure_ascii=False)}', "utf-8"
        )
        typeset(source)


def typeset(source: Path) -> bytes:
    # PDF/A turns a missing glyph into an error. So take the figures' font from matplotlib, but
    # not the last-resort font beside it, which has a box for every character.
    fonts = source.parent
    for face in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        shutil.copy(_FONTS / face, fonts)
    try:
        return typst.compile(
            source, font_paths=[fonts], pdf_standards=["a-3a"], timestamp=int(time.time())
        )
    except typst.TypstError as error:
        if missing := re.search(r'the text `?"(.+?)"`? could not be displayed', str(error)):
            raise _NoFont(
                tr(
                    "No installed font can show '{text}'; {fix}, then export again.",
                    text=missing[1],
                    fix=tr(FONT_ADVICE),
                )
            ) from None
        raise


def stand_ins(characters: Iterable[str]) -> dict[int, str]:
    """Replacement text, by code point, for characters that no font has, so export cannot fail."""
    known = FT2Font(str(_FONTS / "DejaVuSans.ttf")).get_charmap()
    doubtful = sorted(c for c in set(characters) if ord(c) > 0x7F and ord(c) not in known)
    table: dict[int, str] = {}
    # A trial takes a moment, so there is one for each stretch of Unicode, and one for all of CJK.
    for _, group in groupby(doubtful, lambda c: 0 if "\u3000" <= c <= "\u9fff" else ord(c) >> 8):
        stretch = list(group)
        try:
            check_font_for(" ".join(stretch))
        except (_NoFont, typst.TypstError):
            table |= {ord(character): _stand_in(character) for character in stretch}
    return table


def _stand_in(character: str) -> str:
    if unicodedata.category(character) == "So":
        return f"[{unicodedata.name(character).lower()}]"
    return f"[U+{ord(character):04X}]"
