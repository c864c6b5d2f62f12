"""Which items a row of a paper's table speaks of: one, or several whose mean it gives."""

import re
from functools import cache
from typing import NamedTuple

from audit.i18n import find_language, offered_languages, speaking, translated
from audit.prompts.instrument import Instrument, item_id
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.tabular.spelling import folded, words_of

_EVERY_ITEM = ("total", "all", "all items", "total score", "overall")
_FILLERS = {"emotion", "emotions", "socially", "subscale"}


class Measured(NamedTuple):
    """A single item's `name` is its id. Over several, those in `reverse` count from the top."""

    name: str
    items: list[str]
    reverse: list[str]


def measured_by(lexicon: Lexicon, text: str, situation: str = "") -> Measured | None:
    instrument = lexicon.instrument
    whole = f"{situation}/{text}" if situation else text
    for item in instrument.items:
        if folded(whole) in (folded(item), folded(instrument.item_name(item))):
            return Measured(item, [item], [])
    if instrument.statements:
        found = _subscale(instrument, text)
    else:
        found = _emotions(lexicon, *((situation, text) if situation else _parts(text)))
    if found is None and (single := lexicon.item_in(whole)):
        return Measured(single, [single], [])
    return found


def _subscale(instrument: Instrument, text: str) -> Measured | None:
    known = {folded(name): (name, items) for name, items in instrument.subscales.items()}
    if folded(text) in _EVERY_ITEM:
        known.setdefault(folded(text), (text, list(instrument.items)))
    if folded(text) not in known:
        return None
    name, items = known[folded(text)]
    return Measured(name, items, [item for item in items if item in instrument.reverse_keyed])


def _parts(text: str) -> tuple[str, str]:
    *situation, rest = re.split(r"\s*[/:]\s*", text, maxsplit=1)
    return "".join(situation), rest


@cache
def _by_any_name(*tags: str) -> dict[str, str]:
    """By what the window calls them in each of its languages."""
    names: dict[str, str] = {}
    for language in filter(None, map(find_language, offered_languages())):
        with speaking(language):
            names |= {folded(translated(tag)): tag for tag in tags}
    return names


def _emotions(lexicon: Lexicon, situation: str, text: str) -> Measured | None:
    """By their tags or their name, in one situation or over all."""
    instrument = lexicon.instrument
    text = _by_any_name(*instrument.contrasted_tags).get(folded(text), text)
    tags = {words_of(tag): tag for own in instrument.emotions.values() for tag in own}
    words = [word for word in words_of(text).split() if word not in _FILLERS]
    if words and (" ".join(words) in tags or set(words) <= tags.keys()):
        chosen = [tags[" ".join(words)]] if " ".join(words) in tags else [tags[w] for w in words]
        name, emotions = " ".join(chosen), instrument.tagged(chosen)
    elif emotion := lexicon.emotion_in(text):
        name, emotions = emotion, [emotion]
    else:
        return None
    section = lexicon.section_in(situation or text)
    if situation and not section:
        return None
    sections = [section] if section else list(instrument.sections)
    items = [item_id(each, emotion) for each in sections for emotion in emotions]
    if len({tuple(instrument.items[item]) for item in items}) != 1:
        return None
    if len(items) == 1:
        return Measured(items[0], items, [])
    return Measured(f"{instrument.sections[section].name}: {name}" if section else name, items, [])
