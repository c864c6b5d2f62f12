"""Reading a survey's values on an instrument's scale, and noticing when they follow another."""

import re
from collections import Counter
from pathlib import Path
from typing import Literal

from audit.i18n import tr, trn
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.mapping import OtherScale, SurveyMapping
from audit.tabular.spelling import folded, number_in
from audit.words import listed

Unusable = Literal["missing", "fraction", "off-scale", "unreadable", "backwards"]
# How often each value occurs, keyed by its meaning and its spelling.
Tally = Counter[tuple[int | Unusable, str]]

_NUMBER_FIRST = re.compile(r"\(?(-?\d+)(?:[.,]0)?(?![\d.,]*\d)[\s).:=(–—-]*(\D*?)\)?")
_NUMBER_LAST = re.compile(r"(\D+?)[\s(:=]+(\d+)\)?")


class ScaleReader:
    """Reads one section's values. Nothing is rounded or clamped."""

    def __init__(
        self, lexicon: Lexicon, section: str, mapping: SurveyMapping | None = None
    ) -> None:
        mapping = mapping or SurveyMapping()
        self.options = lexicon.instrument.sections[section].options
        self._anchors = lexicon.anchors(section)
        self._labels_decide = bool(lexicon.instrument.statements)
        self._missing = {"", *map(folded, mapping.missing)}
        self._recoded = {folded(value): option for value, option in mapping.answers.items()}

    def read(self, value: str, label: str = "") -> int | Unusable:
        digits, words = number_and_words(value)
        words = words or folded(label)
        if value in self._missing or (digits and digits in self._missing):
            return "missing"
        for spelling in (value, digits, words):
            if spelling in self._recoded:
                return self._unless_mislabelled(self._recoded[spelling], words)
        number = number_in(digits)
        if number is None:
            return self._anchors.get(words, "unreadable")
        if not number.is_integer():
            return "fraction"
        if {number, self._anchors.get(words)} == {self.options[0], self.options[-1]}:
            return "backwards"
        return self._unless_mislabelled(int(number), words)

    def _unless_mislabelled(self, number: int, words: str) -> int | Unusable:
        """A plain questionnaire's labels are the survey's own, so each must name its option."""
        if self._labels_decide and self._anchors.get(words, number) != number:
            return "backwards"
        return self._on_scale(number)

    def _on_scale(self, number: int) -> int | Unusable:
        return number if number in self.options else "off-scale"


def number_and_words(value: str) -> tuple[str, str]:
    if number_in(value) is not None:
        return value, ""
    if match := _NUMBER_FIRST.fullmatch(value):
        return match[1], match[2].strip()
    if match := _NUMBER_LAST.fullmatch(value):
        return match[2], match[1].strip()
    return "", value


def check_scale(path: Path, section: str, options: list[int], seen: Tally) -> None:
    """A few stray values are slips. Many, or some just past an end, are another scale."""
    scale = {"path": path, "section": section, "low": options[0], "high": options[-1]}
    if any(meaning == "backwards" for meaning, _ in seen):
        raise _labels_reversed(**scale)
    total = sum(n for (meaning, _), n in seen.items() if meaning != "missing")
    odd = Counter({v: n for (m, v), n in seen.items() if m in ("off-scale", "unreadable")})
    ends = (str(options[0] - 1), str(options[-1] + 1))
    beyond = sum(n for value, n in odd.items() if number_and_words(value)[0] in ends)
    if beyond >= max(3, 0.01 * total) or odd.total() >= max(3, 0.1 * total):
        examples = listed(f"'{value}'" for value, _ in odd.most_common(4))
        raise _values_off_scale(odd.total(), total=total, examples=examples, **scale)


def _labels_reversed(**values: object) -> OtherScale:
    return OtherScale(
        tr(
            "{path} seems to use another scale for {section} than {low} to {high}, since its "
            "labels run the other way or name other options; recode them under [answers], list "
            "them as missing, or set "
            'off_scale = "leave-out".',
            **values,
        ),
        in_window=tr(
            "{path} seems to use another scale for {section} than {low} to {high}, since its "
            "labels run the other way or name other options; settle that under Values.",
            **values,
        ),
    )


def _values_off_scale(count: int, **values: object) -> OtherScale:
    return OtherScale(
        trn(
            "{path} seems to use another scale for {section} than {low} to {high}, since {count:,} "
            "value of {total:,} is not on it, such as {examples}; recode it under [answers], list "
            'it as missing, or set off_scale = "leave-out".',
            "{path} seems to use another scale for {section} than {low} to {high}, since {count:,} "
            "values of {total:,} are not on it, such as {examples}; recode them under [answers], "
            'list them as missing, or set off_scale = "leave-out".',
            count,
            **values,
        ),
        in_window=trn(
            "{path} seems to use another scale for {section} than {low} to {high}, since {count:,} "
            "value of {total:,} is not on it, such as {examples}; settle that under Values.",
            "{path} seems to use another scale for {section} than {low} to {high}, since {count:,} "
            "values of {total:,} are not on it, such as {examples}; settle that under Values.",
            count,
            **values,
        ),
    )
