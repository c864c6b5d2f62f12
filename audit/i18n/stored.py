"""Sentences that were stored in a file, in the language in use at the time.

An import's notes and the reason for a method are kept as text, and a report in another language
has to tell them too. So the text is matched to the message that it came from.
"""

import re
from collections.abc import Iterator
from functools import cache
from string import Formatter
from typing import TYPE_CHECKING, NamedTuple

from audit.i18n.languages import (
    ENGLISH,
    current_language,
    forms_of,
    offered_languages,
    read_catalogue,
)
from audit.i18n.messages import PROPOSED, proposed, tr, translated, trn

if TYPE_CHECKING:
    from babel.messages import Catalog

# A message with fewer letters of its own, such as "{low} to {high}", would match a user's text.
_LEAST_LETTERS = 10
_LONGEST = 2000
_QUOTES = ("'", "“", "‘")


class _Form(NamedTuple):
    """One language's text for a message, whose `key` is a pair if it has a plural."""

    language: str
    context: str | None
    key: tuple[str, ...]
    text: str
    longest_part: str
    letters: int


class _Figure(str):
    """A number that is already rounded, and so takes no format."""

    def __format__(self, spec: str) -> str:
        ungrouped = re.sub(r"[.,](?=.*[.,])", "", self)
        return re.sub("[.,]", current_language().decimal_mark, ungrouped)


def restated(text: str) -> str:
    """A sentence of the app's, in the language in use. What matches no message stays as it is."""
    return _restated(text, None)


def restated_if_proposed(text: str) -> str:
    """A title or a credit. The user's own stays as it is, however like a message it reads."""
    return _restated(text, PROPOSED)


def _restated(text: str, context: str | None) -> str:
    if (shipped := translated(text)) != text or len(text) > _LONGEST:
        return shipped
    for form in _forms(context):
        if form.longest_part in text and (values := _values_in(text, form)) is not None:
            as_stored = form.language == current_language().code == ENGLISH.code
            return text if as_stored else _told(form, values)
    return text


def _told(form: _Form, values: dict[str, object]) -> str:
    if form.context:
        return proposed(form.key[0], **values)
    if len(form.key) == 1:
        return tr(form.key[0], **values)
    count = int(re.sub(r"\D", "", str(values.pop("count", 1))))
    return trn(form.key[0], form.key[1], count, **values)


def _values_in(text: str, form: _Form) -> dict[str, object] | None:
    pattern, fields = "", []
    for literal, name, spec, _ in Formatter().parse(form.text):
        pattern += re.escape(literal)
        if name:
            fields.append((name, spec, bool(form.context) or literal.endswith(_QUOTES)))
            pattern += r"([-+−]?\d[\d.,\u00a0\u202f]*%?)" if spec or name == "count" else "(.*?)"
    if not (found := re.fullmatch(pattern, text, re.DOTALL)):
        return None
    return {
        name: _value(part, spec, verbatim)
        for (name, spec, verbatim), part in zip(fields, found.groups(), strict=True)
    }


def _value(text: str, spec: str | None, verbatim: bool) -> object:
    if spec in (",", ",.0f"):
        return int(re.sub(r"\D", "", text))
    if spec:
        return _Figure(text)
    return text if verbatim else restated(text)


@cache
def _forms(context: str | None) -> list[_Form]:
    """The longest first, since a short message may match a part of a long one."""
    forms = []
    for language, key, text in dict.fromkeys(_texts(context)):
        parts = [literal for literal, *_ in Formatter().parse(text)] or [""]
        letters = sum(map(str.isalpha, "".join(parts)))
        if letters >= _LEAST_LETTERS:
            forms.append(_Form(language, context, key, text, max(parts, key=len), letters))
    return sorted(forms, key=lambda form: -form.letters)


def _texts(context: str | None) -> Iterator[tuple[str, tuple[str, ...], str]]:
    for code, catalogue in _catalogues().items():
        for message in catalogue:
            if message.id and message.context == context:
                key = forms_of(message.id)
                yield from ((ENGLISH.code, key, text) for text in key)
                yield from ((code, key, text) for text in forms_of(message.string))


@cache
def _catalogues() -> "dict[str, Catalog]":
    return {code: read_catalogue(code) for code in offered_languages()[1:]}
