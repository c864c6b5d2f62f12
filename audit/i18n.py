"""Marking what users read for translation, by gettext's conventions.

A message is a whole sentence with named placeholders, so that a translator can reorder it.
"""

from gettext import NullTranslations

_catalogue = NullTranslations()


def use_catalogue(catalogue: NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def tr(message: str, /, **values: object) -> str:
    """The message in the user's language, with its placeholders filled."""
    translated = _catalogue.gettext(message)
    return translated.format(**values) if values else translated


def trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """`tr` for a message whose form depends on a number, which fills `{count}`."""
    return _catalogue.ngettext(singular, plural, count).format(count=count, **values)


def marked(message: str) -> str:
    """Mark a constant for the catalogue. Pass it to `tr` where it is shown."""
    return message
