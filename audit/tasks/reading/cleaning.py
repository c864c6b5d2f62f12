"""From a raw reply to the words in which an answer may be found."""

import re
from collections.abc import Iterator

from pydantic_core import from_json

from audit.tasks.reading.grammar import normalised
from audit.tasks.reading.outcome import REFUSED, TRUNCATED, UNCLEAR, Reading

_SETTLED = {"filtered": Reading("filtered"), "refusal": REFUSED, "failed": UNCLEAR}
_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thought|reasoning|scratchpad|analysis)"
# Servers that hide gpt-oss's special tokens leave only the channels' names.
_THOUGHT_OPENS = re.compile(
    rf"[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\b|<\|(?:begin_of_thought|start_thinking)"
    r"|^(?-i:analysis ?(?=[A-Z])|(?:<unused94>)?thought\n|Thinking\.\.\.\n)",
    re.I,
)
_UP_TO_THE_LAST_THOUGHT = re.compile(
    rf".*(?:[<\[◁]/{_THOUGHT}[>\]▷]|<channel\|>|<\|channel\|>final\b(?:.{{0,40}}?<\|message\|>)?"
    r"|<\|end_(?:of_thought|thinking)\|>|assistantfinal|<unused95>|\.\.\.done thinking\.)",
    re.I | re.S,
)
_BARE_THOUGHTS = ("analysis", "thought\n", "Thinking...")
_MARKUP = re.compile(
    r"[*_$\"“”«»「」{}#]|`(?:``\w*)?|\\(?:boxed|text\w*|math\w*|[()\[\]])|<[/|]?\w+\|?>"
)
_MARKUP_BEGINS = re.compile(r"[*_$\"“”«»「」{}#`\\<\[◁]")
_QUOTED = re.compile(r"'(?<!\w')|'(?!\w)")
_ANSWER_KEYS = {"answer", "rating", "score", "choice", "response", "value", "option"}
_LIST_KEYS = {"labels", "emotions"}
# A number under such a key is about something else.
_OTHER_KEYS = re.compile(
    "confi|certain|certeza|probab|error|status|code|^scale$|^escala$|count|index|version|absent|reject"
    r"|(?<![a-z])(?:id|age|edad|idade|item|question|step|min|max|not)(?![a-z])"
)
# Among several fields, only such a key can hold the answer.
_LIKELY_KEYS = re.compile(
    "answer|rat(?:e|ing)|scor|choi|chos|select|level|intens|strength|likert|express|emoti|emoc"
    "|grade|decis|number|value|respuesta|resposta|califica|punt|nota|nivel|opci|回答|答え|評価"
)


def spoken(reply: str, stop: str, one_answer: bool = True) -> str | Reading:
    """The reply without thinking and markup; or its reading, if how it ended settles that.

    Where there is `one_answer`, JSON is reduced to it.
    """
    if stop in _SETTLED:
        return _SETTLED[stop]
    if not (_MARKUP_BEGINS.search(reply) or reply.startswith(_BARE_THOUGHTS)):
        return _tidied(normalised(reply))
    aloud = without_thoughts(reply)
    if aloud is None:
        return TRUNCATED
    text = normalised(aloud)
    if one_answer and "{" in text:
        text = _json_answer(text) or text
    return _tidied(_MARKUP.sub("", text))


def without_thoughts(reply: str) -> str | None:
    """None if it never got past thinking. An answer may also come before its reasoning."""
    thought = _UP_TO_THE_LAST_THOUGHT.match(reply)
    after = reply[thought.end() :] if thought else reply
    if after.strip() and not _THOUGHT_OPENS.search(after):
        return after
    opening = _THOUGHT_OPENS.search(reply)
    if opening is None:
        return after
    before = reply[: opening.start()]
    if before.strip() and "<|" not in before and not _UP_TO_THE_LAST_THOUGHT.match(before):
        return before
    return None if after.strip() else after


def _tidied(text: str) -> str:
    if "'" in text:
        text = _QUOTED.sub("", text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    return "\n".join(" ".join(line.split()) for line in text.splitlines()).strip()


def _json_answer(text: str) -> str | None:
    """The value under a usual key. Failing that, all that could hold an answer, a line each."""
    start = text.index("{")
    # A reply that was cut off still holds the fields before its last comma.
    end = text.rindex("}") + 1 if "}" in text else text.rfind(",") + 1
    try:
        fields = list(_fields(from_json(text[start:end], allow_partial=True)))
    except ValueError:
        return None
    answers = [value for key, value in fields if key in _ANSWER_KEYS]
    answers = answers or [value for key, value in fields if key in _LIST_KEYS]
    if answers:
        return "\n".join(sorted(map(str, answers), key=len))
    likely = [
        str(value)
        for key, value in fields
        if len(fields) == 1 or _LIKELY_KEYS.search(key) or " " in str(value)
    ]
    lines = filter(None, [text[:start].strip(), *sorted(likely, key=len)])
    return "\n".join(lines) or ("?" if "}" in text else None)


def _fields(document: dict[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _fields(value)
        elif (isinstance(value, str) and len(value.split()) > 1) or (
            value is not None and not _OTHER_KEYS.search(key.lower())
        ):
            yield key.lower(), value
