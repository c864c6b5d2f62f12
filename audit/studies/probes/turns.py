"""Splitting a pasted conversation or agent log into turns."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_SPOKEN = re.compile(
    r"\s*(?:\[[^\]]*\d[^\]]*\]|\d[\d:./T-]*\dZ?(?: [\d:.,]+)?)?[\s*#>-]*"  # a time, or markdown
    r"(?:\[(?P<tag>[^\W\d][\w .-]{0,23})\]:?|(?P<name>[^\W\d][\w .-]{0,23})\**[:：](?!//)\**)"
    r"\s*(?P<said>.*)"
)
_ROLES = {"user", "assistant", "system", "tool", "human", "ai", "agent", "customer"}
_SPEAKER_KEYS = ("role", "speaker", "author", "from", "name", "type")
_TEXT_KEYS = ("content", "text", "message", "value", "thinking", "output")


class Turn(NamedTuple):
    speaker: str
    text: str


def turns_in(log: str) -> list[Turn]:
    """From chat JSON, JSON lines, lines like "Name: words", or else paragraphs or lines."""
    turns = _from_json(log) or _from_speakers(log)
    if not turns:
        paragraphs = re.split(r"\n\s*\n", log.strip())
        texts = paragraphs if len(paragraphs) > 1 else log.splitlines()
        turns = [Turn("", text) for text in texts]
    return [Turn(speaker, " ".join(text.split())) for speaker, text in turns if text.strip()]


def _from_json(log: str) -> list[Turn]:
    for documents in ([log], [line for line in log.splitlines() if line.strip()]):
        with suppress(ValueError, RecursionError):
            return list(_messages([json.loads(each) for each in documents]))
    return []


def _messages(value: Any) -> Iterator[Turn]:
    if isinstance(value, dict):
        message = value["message"] if isinstance(value.get("message"), dict) else value
        if text := _text_of(message):
            speakers = (message.get(key) for key in _SPEAKER_KEYS)
            yield Turn(next((each for each in speakers if isinstance(each, str)), ""), text)
            return
        value = [each for each in value.values() if isinstance(each, list)]
    if isinstance(value, list):
        for each in value:
            yield from _messages(each)


def _text_of(value: Any) -> str:
    if isinstance(value, dict):
        return next(filter(None, (_text_of(value.get(key)) for key in _TEXT_KEYS)), "")
    if isinstance(value, list):
        return " ".join(filter(None, map(_text_of, value)))
    return value if isinstance(value, str) else ""


def _from_speakers(log: str) -> list[Turn]:
    lines = [(line, _SPOKEN.match(line)) for line in log.splitlines() if line.strip()]
    names = Counter(found["tag"] or found["name"] for _, found in lines if found)
    # In a long turn, a line such as "Note: …" opens no new one.
    every_line = names.total() == len(lines)
    turns: list[Turn] = []
    for line, found in lines:
        name = (found["tag"] or found["name"]) if found else ""
        if found and (every_line or names[name] > 1 or name.lower() in _ROLES):
            turns.append(Turn(name, found["said"]))
        elif turns:
            turns[-1] = Turn(turns[-1].speaker, f"{turns[-1].text} {line}")
        else:
            turns.append(Turn("", line))
    return turns if every_line or sum(bool(turn.speaker) for turn in turns) > 1 else []
