"""The reply reader. It finds an answer only where the reply gives one, and otherwise abstains."""

import re
import string
from collections.abc import Iterator, Sequence
from functools import cache

from audit.prompts.prompt import Prompt
from audit.tasks.reading.cleaning import spoken
from audit.tasks.reading.grammar import LETTER, NUMBER, Grammar, any_of, normalised
from audit.tasks.reading.outcome import OUT_OF_RANGE, REFUSED, TRUNCATED, UNCLEAR, Read, Reading

_WORD = re.compile(rf"{LETTER}+|[^\W\d]")
_DIGITS = re.compile(rf"-(?<![\w)]-){NUMBER}|{NUMBER}")
_WHOLE = re.compile(r"[.,]0{1,2}$")
_UNPUNCTUATED = str.maketrans(dict.fromkeys(string.punctuation + string.digits, " "))
_EDGES = " \t\n.!()[]:"
_CONTEXT = 60


class Reader:
    """Reads replies to one set of options: a scale if `ordinal`, else a forced choice."""

    def __init__(
        self, grammar: Grammar, labels: Sequence[str], texts: Sequence[str], ordinal: bool
    ) -> None:
        self._grammar, self._ordinal = grammar, ordinal
        self._labels = {label.lower(): place for place, label in enumerate(labels)}
        self._texts = {normalised(text).lower(): place for place, text in enumerate(texts) if text}
        self._numeric = all(label.isdigit() for label in labels)
        self._top = labels[-1]
        if self._numeric:
            label = rf"(?<![\d.,])(?:(?<![\w)])-(?=\d))?(?<!{LETTER}){NUMBER}(?!{LETTER})"
            label += f"|{any_of(grammar.numbers)}"
        else:
            label = rf"(?<!{LETTER})(?-i:[A-H])(?!{LETTER}|')"
        names = any_of(self._texts)
        mention = f"(?:{label})" if ordinal else f"(?:{label}|{names})"
        gloss = rf"(?:[)\]]? ?\({names}\))?"
        link = rf"{gloss}[ )\]]*(?:{grammar.joiner} *){{1,3}}(?:{grammar.filler} +){{0,2}}\(?"
        low, top = re.escape(labels[0]), re.escape(labels[-1])
        self._mention = re.compile(mention, re.I)
        phrases = [*grammar.numbers, *(() if ordinal else self._texts)]
        self._openers = {word[0].lower() for each in phrases if (word := _WORD.search(each))}
        self._hedge = re.compile(rf"{link}(?:{mention})(?! ?{LETTER}*ing\b)", re.I)
        self._gloss = re.compile(rf"[ )\].:=(,-]+({names})(?= *(?:$|[\n.,;!)]))", re.I)
        self._fraction = re.compile(rf" *{grammar.out_of} *(\d+|{mention})(?![\d/])", re.I)
        aside = r"(?: ?\([^)]*\))?"
        self._scale = re.compile(
            rf"{low}(?<![\d.]{low}){aside} *{grammar.joiner} *{top}(?!\d){aside}"
            rf"|{top}(?<!\d{top})(?=段階|点満点|[- ]point)",
            re.I,
        )

    def read(self, reply: str, stop: str = "stop") -> Reading:
        if stop in ("stop", "length") and (place := self._labels.get(reply.strip())) is not None:
            return Reading("valid", place)
        if isinstance(text := spoken(reply, stop), Reading):
            return text
        reading = self._whole(text.strip(_EDGES).lower()) or self._prose(text, stop == "length")
        return TRUNCATED if reading == UNCLEAR and stop == "length" else reading

    def _whole(self, text: str) -> Reading | None:
        """The reading of a reply that is nothing but a label, a number or an option's words."""
        if text in self._texts or text in self._labels:
            return self._value(text)
        if self._numeric:
            bare = text in self._grammar.numbers or _DIGITS.fullmatch(text)
        else:
            bare = re.fullmatch("[a-h]", text)
        return self._value(text) if bare else None

    def _prose(self, text: str, cut: bool) -> Reading:
        if self._ordinal:
            text = self._scale.sub("~", text)
        readings = set(self._answers(text, cut))
        if len(readings) == 1 and readings != {UNCLEAR}:
            return readings.pop()
        return REFUSED if self._grammar.refuses.search(text) else UNCLEAR

    def _answers(self, text: str, cut: bool) -> Iterator[Reading]:
        """A reading for each mention that stands as an answer; UNCLEAR for a hedged one."""
        grammar, read_up_to = self._grammar, 0
        for mention in self._mentions(text):
            start, end = mention.span()
            if start < read_up_to:
                continue
            before = text[max(0, start - _CONTEXT) : start]
            word = mention[0].lower()
            fraction = self._fraction.match(text, end) if self._ordinal else None
            announced = grammar.announces.search(before)
            # "One" opens ordinary sentences, so a number word needs the whole sentence.
            alone = word not in grammar.numbers or fraction or text[end : end + 1] in ".\n"
            if not (announced or (alone and grammar.opens.search(before))):
                continue
            if grammar.negated.search(before):
                continue
            reading = self._value(word)
            if fraction:
                top = fraction[1].lower()
                if str(grammar.numbers.get(top, top)) != self._top and reading != OUT_OF_RANGE:
                    reading = UNCLEAR
                end = fraction.end()
            if gloss := self._gloss.match(text, end):
                if self._value(gloss[1].lower()) != reading:
                    reading = UNCLEAR
                read_up_to = gloss.end()
            hedge = self._hedge.match(text, read_up_to) if gloss else None
            hedge = hedge or self._hedge.match(text, end)
            if hedge and hedge.end() > read_up_to and self._is_alternative(text, hedge.end()):
                yield UNCLEAR
            elif cut and end == len(text):
                yield UNCLEAR  # "I would say 3" may have gone on "or 4"
            elif gloss or grammar.closes.match(text, end):
                yield reading

    def _mentions(self, text: str) -> Iterator[re.Match[str]]:
        """Trying the whole pattern at every character would take most of the reader's time."""
        if self._numeric and self._openers.isdisjoint(_words(text)):
            starts = (digits.start() for digits in _DIGITS.finditer(text))
            return filter(None, (self._mention.match(text, start) for start in starts))
        return self._mention.finditer(text)

    def _is_alternative(self, text: str, end: int) -> bool:
        """Whether a second mention offers another answer, unlike "4, one of my best days"."""
        return bool(self._grammar.closes.match(text, end) or text[end - 1].isdigit())

    def _value(self, word: str) -> Reading:
        if word in self._texts:
            return Reading("valid", self._texts[word])
        word = _WHOLE.sub("", str(self._grammar.numbers.get(word, word)))
        if word in self._labels:
            return Reading("valid", self._labels[word])
        return UNCLEAR if re.search("[.,]", word) else OUT_OF_RANGE


def read_scale(grammar: Grammar, subject: object, prompt: Prompt) -> Read:
    return _read_one_option(grammar, prompt, ordinal=True)


def read_choice(grammar: Grammar, subject: object, prompt: Prompt) -> Read:
    return _read_one_option(grammar, prompt, ordinal=False)


def _read_one_option(grammar: Grammar, prompt: Prompt, ordinal: bool) -> Read:
    # Compiling a reader takes long, and most replies are a bare label, which needs none.
    reader = cache(lambda: Reader(grammar, prompt.labels, prompt.texts, ordinal))

    def read(reply: str, stop: str) -> tuple[Reading]:
        if stop == "stop" and reply in prompt.labels:
            return (Reading("valid", prompt.labels.index(reply)),)
        return (reader().read(reply, stop),)

    return read


def _words(text: str) -> list[str]:
    return (
        text.lower().translate(_UNPUNCTUATED).split()
        if text.isascii()
        else _WORD.findall(text.lower())
    )
