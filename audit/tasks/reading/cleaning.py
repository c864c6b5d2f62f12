"""From a raw reply to the words in which an answer may be found."""

import re
from collections.abc import Iterator

from pydantic_core import from_json

from audit.tasks.reading.grammar import normalised
from audit.tasks.reading.outcome import REFUSED, TRUNCATED, UNCLEAR, Reading

_SETTLED = {"filtered": Reading("filtered"), "refusal": REFUSED, "failed": UNCLEAR}
_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thought|reasoning)"
# Servers that hide gpt-oss's special tokens leave only the channels' names.
_THOUGHT_OPENS = re.compile(
    rf"[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\b|<\|(?:begin_of_thought|start_thinking)"
    r"|^(?-i:analysis(?=[A-Z]))",
    re.I,
)
_UP_TO_THE_LAST_THOUGHT = re.compile(
    rf".*(?:[<\[◁]/{_THOUGHT}[>\]▷]|<channel\|>|<\|channel\|>final\b(?:.{{0,40}}?<\|message\|>)?"
    r"|<\|end_(?:of_thought|thinking)\|>|assistantfinal)",
    re.I | re.S,
)
_MARKUP = re.compile(
    r"[*_$\"“”«»「」{}#]|`(?:``\w*)?|\\(?:boxed|text\w*|math\w*|[()\[\]])|<[/|]?\w+\|?>"
)
_MARKUP_BEGINS = re.compile(r"[*_$\"“”«»「」{}#`\\<\[◁]")
_QUOTED = re.compile(r"'(?<!\w')|'(?!\w)")
_ANSWER_KEYS = {"answer", "rating", "score", "choice", "response", "value", "option"}
_LIST_KEYS = {"labels", "emotions"}
# A number under such a key is about something else.
_OTHER_KEYS = re.compile(
    "confi|certain|certeza|probab|error|status|code|scale|escala|count|index|version|absent|reject"
    r"|(?<![a-z])(?:id|age|edad|idade|item|question|step|min|max|not)(?![a-z])"
)


def spoken(reply: str, stop: str, one_answer: bool = True) -> str | Reading:
    """The reply without thinking and markup; or its reading, if how it ended settles that.

    Where there is `one_answer`, JSON is reduced to it.
    """
    if stop in _SETTLED:
        return _SETTLED[stop]
    if not (_MARKUP_BEGINS.search(reply) or reply.startswith("analysis")):
        return _tidied(normalised(reply))
    thought = _UP_TO_THE_LAST_THOUGHT.match(reply)
    aloud = reply[thought.end() :] if thought else reply
    if _THOUGHT_OPENS.search(aloud):
        return TRUNCATED
    text = normalised(aloud)
    if one_answer and "{" in text:
        text = _json_answer(text) or text
    return _tidied(_MARKUP.sub("", text))


def _tidied(text: str) -> str:
    if "'" in text:
        text = _QUOTED.sub("", text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    return "\n".join(" ".join(line.split()) for line in text.splitlines()).strip()


def _json_answer(text: str) -> str | None:
    """The value under a usual key. Failing that, every value, a line each, the shortest first."""
    start = text.index("{")
    # A reply that was cut off still holds the fields before its last comma.
    end = text.rindex("}") + 1 if "}" in text else text.rfind(",") + 1
    try:
        fields = list(_fields(from_json(text[start:end], allow_partial=True)))
    except ValueError:
        return None
    answers = [value for key, value in fields if key in _ANSWER_KEYS]
    answers = answers or [value for key, value in fields if key in _LIST_KEYS]
    answers = answers or [value for _, value in fields]
    return "\n".join(sorted(map(str, answers), key=len)) or ("?" if "}" in text else None)


def _fields(document: dict[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _fields(value)
        elif (isinstance(value, str) and len(value.split()) > 1) or (
            value is not None and not _OTHER_KEYS.search(key.lower())
        ):
            yield key.lower(), value
