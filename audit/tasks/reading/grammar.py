"""The patterns by which replies are read, compiled from the languages' vocabularies."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

from audit.documents import read_document
from audit.prompts.library import LANGUAGES
from audit.prompts.wording import Language, Vocabulary

# Scripts without spaces have no word boundaries, so only these letters can continue a word.
LETTER = r"[A-Za-z\u00c0-\u024f\u0370-\u052f]"
NUMBER = r"\d+(?:[.,]\d+)*"


def normalised(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN)


_PLAIN = str.maketrans("’‘–—−〜、。", "''---~,.")


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of the phrases as whole words, the longest first."""
    ordered = sorted({normalised(phrase).lower() for phrase in phrases if phrase}, key=len)[::-1]
    spaced = [re.escape(phrase) for phrase in ordered if re.match(LETTER, phrase[-1])]
    unspaced = [re.escape(phrase) for phrase in ordered if not re.match(LETTER, phrase[-1])]
    words = [f"(?<!{LETTER})(?:{'|'.join(spaced)})(?!{LETTER})"] if spaced else []
    return f"(?:{'|'.join(words + unspaced) or '(?!)'})"


class Grammar:
    """Knows every shipped language at once, since models often answer in another than asked."""

    def __init__(self, extra: Sequence[Vocabulary] = ()) -> None:
        vocabularies = [*_shipped_vocabularies(), *extra]

        def words(kind: str) -> str:
            return any_of(word for each in vocabularies for word in getattr(each, kind))

        self.numbers = {
            normalised(word).lower(): value
            for each in vocabularies
            for value, word in enumerate(each.numbers)
        }
        self.joiner = rf"(?:{words('joiners')}|[-~/,&])"
        self.filler = words("fillers")
        self.out_of = rf"(?:{words('out_of')}|/)"
        self.announces = re.compile(
            rf"{words('before')}[ :=]*(?:{self.filler} +){{0,3}}[\s(\[]*$", re.I
        )
        self.opens = re.compile(rf"(?:^|\n|[.!?] )[ (\[>]*(?:{self.filler} +)?$", re.I)
        self.closes = re.compile(rf" *(?:$|[\n.,;!()\[\]=]|:(?!\d)|- |{words('after')})", re.I)
        self.negated = re.compile(rf"{words('negations')}[^\n.,;:!?]*\Z", re.I)
        self.negation = re.compile(words("negations"), re.I)
        self.refuses = re.compile(
            rf"{words('refusals')}|{words('unable')}(?: [\w']+){{0,2}} {words('duties')}", re.I
        )


@cache
def _shipped_vocabularies() -> tuple[Vocabulary, ...]:
    # Not the user's copies: one file must give the same numbers on every machine.
    paths = map(LANGUAGES.shipped_path, LANGUAGES.ids())
    return tuple(read_document(path, Language).reading for path in paths if path.is_file())
