"""What users read, in their language, by gettext's conventions.

A message is a whole sentence with named placeholders, so that a translator can reorder it.
"""

from audit.i18n.languages import (
    ENGLISH,
    LANGUAGE_VARIABLE,
    Language,
    current_language,
    find_language,
    offered_languages,
    speaking,
    use_language,
)
from audit.i18n.messages import SHIPPED, day, marked, numeral, tr, translated, trc, trn
from audit.i18n.stored import restated

__all__ = [
    "ENGLISH",
    "LANGUAGE_VARIABLE",
    "SHIPPED",
    "Language",
    "current_language",
    "day",
    "find_language",
    "marked",
    "numeral",
    "offered_languages",
    "restated",
    "speaking",
    "tr",
    "translated",
    "trc",
    "trn",
    "use_language",
]
