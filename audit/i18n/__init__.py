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
from audit.i18n.messages import (
    PROPOSED,
    SHIPPED,
    day,
    marked,
    numeral,
    proposed,
    tr,
    translated,
    trc,
    trn,
)
from audit.i18n.stored import restated, restated_if_proposed

__all__ = [
    "ENGLISH",
    "LANGUAGE_VARIABLE",
    "PROPOSED",
    "SHIPPED",
    "Language",
    "current_language",
    "day",
    "find_language",
    "marked",
    "numeral",
    "offered_languages",
    "proposed",
    "restated",
    "restated_if_proposed",
    "speaking",
    "tr",
    "translated",
    "trc",
    "trn",
    "use_language",
]
