"""From a raw reply to the words in which an answer may be found."""

import json
import re

from audit.tasks.reading.grammar import normalised
from audit.tasks.reading.outcome import REFUSED, TRUNCATED, Reading

_THOUGHT_OPENS = re.compile(r"<think(?:ing)?>|\[THINK\]", re.I)
_THOUGHT_CLOSES = re.compile(r"</think(?:ing)?>|\[/THINK\]", re.I)
_MARKUP = re.compile(r"[*_$\"“”«»「」{}#]|`(?:``\w*)?|\\(?:boxed|text\w*|math\w*|[()\[\]])|</?\w+>")
_QUOTED = re.compile(r"(?<!\w)'|'(?!\w)")
_ANSWER_KEYS = {"answer", "rating", "score", "choice", "response", "value", "option"}


def spoken(reply: str, stop: str) -> str | Reading:
    """The reply without thinking and markup; or its reading, if how it ended settles that."""
    if stop == "filtered":
        return Reading("filtered")
    if stop == "refusal":
        return REFUSED
    aloud = _THOUGHT_CLOSES.split(reply)[-1]
    return TRUNCATED if _THOUGHT_OPENS.search(aloud) else _plain(aloud)


def _plain(reply: str) -> str:
    text = normalised(reply)
    if "{" in text:
        text = _json_answer(text) or text
    text = _MARKUP.sub("", text)
    text = _QUOTED.sub("", text) if "'" in text else text
    return "\n".join(" ".join(line.split()) for line in text.splitlines()).strip()


def _json_answer(text: str) -> str | None:
    try:
        fields = json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        return None
    values = [value for key, value in fields.items() if key.lower() in _ANSWER_KEYS]
    values = values or [value for key, value in fields.items() if _lists_labels(key, value)]
    values = values or list(fields.values())
    return str(values[0]) if len(values) == 1 else None


def _lists_labels(key: str, value: object) -> bool:
    return key.lower() in ("labels", "emotions") and isinstance(value, list)
