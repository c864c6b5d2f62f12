"""The reply reader. It finds an answer only where the reply gives one, and otherwise abstains."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from audit.prompts.prompt import Prompt
from audit.tasks.reading.bullets import MARKER, bullets_in
from audit.tasks.reading.cleaning import spoken
from audit.tasks.reading.grammar import LETTER, NUMBER, Grammar, LeadUp, any_of, lowered, normalised
from audit.tasks.reading.outcome import OUT_OF_RANGE, REFUSED, TRUNCATED, UNCLEAR, Read, Reading

_WORD = re.compile(rf"{LETTER}+|[^\W\d]")
_DIGITS = re.compile(rf"-(?<![\w)]-){NUMBER}|{NUMBER}")
_DIGIT_RUNS = re.compile(r"[0-9][0-9.,]*")
_WHOLE = re.compile(r"[.,]0{1,2}$")
_UNPUNCTUATED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_SENTENCE_ENDS = re.compile(r"[)\]]* *(?:$|[\n.!])")
_SENTENCE = re.compile(r"[^\n.!?]*")
_TITLE = re.compile(r"(?: [A-Z][a-z]+){3}| [AP]\.M")
# Hiragana after a number continue its sentence.
_PARTICLE = re.compile("[ぁ-ゖ]")
_MOST_EDGES = 20
_EDGES = " \t\n.!()[]:"


class Reader:
    """Reads replies to one set of options: a scale if `ordinal`, else a forced choice."""

    def __init__(
        self, grammar: Grammar, labels: Sequence[str], texts: Sequence[str], ordinal: bool
    ) -> None:
        self._grammar, self._ordinal = grammar, ordinal
        self._labels = {label.lower(): place for place, label in enumerate(labels)}
        self._texts = {normalised(text).lower(): place for place, text in enumerate(texts) if text}
        self._readings = {
            word: Reading("valid", place) for word, place in (self._labels | self._texts).items()
        }
        self._numeric = all(label.isdigit() for label in labels)
        self._top = labels[-1]
        self._longest = max(map(len, self._readings)) + _MOST_EDGES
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
        self._name = re.compile(rf"[ (\[]*({names})")
        self._closing_name = re.compile(rf"({names})(?=[)\]]* *(?:$|[\n.,!]))")
        phrases = [*grammar.numbers, *(() if ordinal else self._texts)]
        self._openers = {word[0].lower() for each in phrases if (word := _WORD.search(each))}
        self._hedge = re.compile(rf"{link}(?:{mention}|{names})(?! ?{LETTER}*ing\b)", re.I)
        self._gloss = re.compile(rf"[ )\].:=(,-]+({names})(?= *(?:$|[\n.,;!)]))")
        self._fraction = re.compile(rf" *{grammar.out_of} *(\d+|{mention})(?![\d/])")
        aside = r"(?: ?\([^)]*\))?"
        self._scale = re.compile(
            rf"{low}(?<![\d.]{low}){aside} *{grammar.joiner} *{top}(?!\d){aside}"
            rf"|{top}(?<!\d{top})(?=段階|点満点|[- ]point)"
        )

    def read(self, reply: str, stop: str = "stop") -> Reading:
        if stop in ("stop", "length") and (place := self._labels.get(reply.strip())) is not None:
            return Reading("valid", place)
        if isinstance(text := spoken(reply, stop), Reading):
            return text
        cut = stop == "length"
        whole = self._whole(lowered(text.strip(_EDGES))) if len(text) <= self._longest else None
        reading = whole or self._prose(text, cut)
        return TRUNCATED if cut and reading == UNCLEAR else reading

    def _whole(self, text: str) -> Reading | None:
        """The reading of a reply that is nothing but a label, a number or an option's words."""
        if text in self._readings:
            return self._readings[text]
        if self._numeric:
            bare = text in self._grammar.numbers or _DIGITS.fullmatch(text)
        else:
            bare = re.fullmatch("[a-h]", text)
        return self._value(text) if bare else None

    def _prose(self, cased: str, cut: bool) -> Reading:
        if self._ordinal and self._top in cased:
            cased = self._scale.sub("~", cased)
        text = lowered(cased)
        readings = set(self._answers(cased, text, cut))
        if self._ordinal:
            readings |= self._in_the_scales_words(text, cut)
        if len(readings) == 1 and UNCLEAR not in readings and not self._only_seems_to_answer(text):
            return readings.pop()
        return REFUSED if self._grammar.refuses.search(text) else UNCLEAR

    def _only_seems_to_answer(self, text: str) -> bool:
        """A refusal can open with "1." as a list does, or with "Not at all" as any talk does."""
        if text[0] == "1":
            opening = not self._gloss.match(text, 1) and "\n" not in text[:3]
            if opening and self._ordinal and self._names_another_than_the_lowest(text):
                return True
        else:
            opening = bool(self._ordinal and self._name.match(text))
        return opening and bool(self._grammar.refuses.search(text))

    def _names_another_than_the_lowest(self, text: str) -> bool:
        """As in "1. I'd express it very strongly", where 1 numbers the question."""
        name = self._closing_name.search(text)
        return bool(name and self._texts[name[1]])

    def _answers(self, cased: str, text: str, cut: bool) -> Iterator[Reading]:
        """A reading for each mention that stands as an answer; UNCLEAR for a hedged one."""
        read_up_to, bullets = 0, None
        for mention in self._mentions(cased, text):
            start, end = mention.span()
            if start < read_up_to:
                continue
            if MARKER.match(text, start):
                if bullets is None:
                    bullets = bullets_in(self._grammar, text, cut, self._name)
                if start in bullets:
                    name = self._name.match(text, end + 1)
                    read_up_to = name.end() if cut and name else end
                    continue
            if found := self._answer(cased, text, cut, start, end):
                reading, read_up_to = found
                yield reading

    def _answer(
        self, cased: str, text: str, cut: bool, start: int, end: int
    ) -> tuple[Reading, int] | None:
        """What one mention says, if it is an answer, and where that ends."""
        grammar, word = self._grammar, text[start:end]
        lead_up = LeadUp(grammar, text, start)
        fraction = self._fraction.match(text, end) if self._ordinal else None
        gloss = self._gloss.match(text, fraction.end() if fraction else end)
        # "One" opens ordinary sentences, so a number word needs the whole sentence.
        alone = word not in grammar.numbers or fraction or text[end : end + 1] in ".\n"
        stands = lead_up.announces or (alone and lead_up.opens)
        if not stands and gloss:
            stands = lead_up.claims and self._is_spelt_out(text, word, gloss)
        if not stands or lead_up.disowns:
            return None
        reading = self._value(word)
        if fraction:
            top, end = fraction[1], fraction.end()
            if str(grammar.numbers.get(top, top)) != self._top and reading != OUT_OF_RANGE:
                reading = UNCLEAR
        if gloss and self._value(gloss[1]) != reading:
            reading = UNCLEAR
        whole = gloss.end() if gloss else end
        # "I would say 3" may have gone on "or 4".
        if (cut and whole == len(text) and (start or not gloss)) or self._hedges(
            cased, text, end, whole
        ):
            return UNCLEAR, whole
        if grammar.denial.match(text, whole):
            return None
        if gloss or grammar.closes.match(text, end):
            return reading, whole
        if (
            word.isdigit()
            and (start == 0 or lead_up.is_a_heading)
            and self._goes_on(cased, text, end)
        ):
            name = self._name.match(text, end)
            return (UNCLEAR if name and self._value(name[1]) != reading else reading), whole
        return None

    def _is_spelt_out(self, text: str, word: str, gloss: re.Match[str]) -> bool:
        """The only number ends a sentence with its words: "I'd go as far as 5 (strongly)"."""
        joined = "." not in gloss[0] and "," not in gloss[0]
        if not (word in self._labels and joined and _SENTENCE_ENDS.match(text, gloss.end())):
            return False
        grammar = self._grammar
        doubtful = grammar.refuses.search(text) or grammar.short_of.search(text, 0, gloss.start())
        return not doubtful and len(_DIGIT_RUNS.findall(text)) == 1

    def _goes_on(self, cased: str, text: str, end: int) -> bool:
        """Whether a new sentence follows a space, unlike in "5 people would hear"."""
        first = cased[end + 1 : end + 2]
        begins = (first.isalpha() and not first.islower()) or first in ("¡", "¿")
        if cased[end] != " " or not begins or _TITLE.match(cased, end):
            return False
        return not (_PARTICLE.match(first) or self._grammar.counted.match(text, end + 1))

    def _hedges(self, cased: str, text: str, end: int, whole: int) -> bool:
        """Whether a second mention offers another answer, unlike "4, one of my best days"."""
        hedge = self._hedge.match(cased, whole) if whole > end else None
        hedge = hedge or self._hedge.match(cased, end)
        if not hedge or hedge.end() <= whole:
            return False
        return bool(
            self._grammar.closes.match(text, hedge.end()) or text[hedge.end() - 1].isdigit()
        )

    def _in_the_scales_words(self, text: str, cut: bool) -> set[Reading]:
        """Being common words, they count only at the start of the reply or after a heading."""
        name = self._name.match(text)
        if not name and ":" in text:
            colon = text.index(":") + 1
            if LeadUp(self._grammar, text, colon).names_an_answer:
                name = self._name.match(text, colon)
        if not name or not self._grammar.closes.match(text, name.end()):
            return set()
        if self._is_a_turn_of_speech(text, name):
            return set()
        sentence = _SENTENCE.match(text, name.end())
        assert sentence
        if cut and sentence.end() == len(text) and not text[name.end() :].strip(" ,"):
            return {UNCLEAR}
        # Any other in that sentence, or closing a later clause, is a hedge or the scale's echo.
        later = [each[1] for each in self._name.finditer(text, *sentence.span())]
        later += self._closing_name.findall(text, name.end())
        numbers = [each for each in _DIGITS.findall(sentence[0]) if each in self._labels]
        return {self._value(word) for word in (name[1], *later, *numbers)}

    def _is_a_turn_of_speech(self, text: str, name: re.Match[str]) -> bool:
        """As "Not at all, I am glad to help" is. A reason that follows shows an answer."""
        mark, rest = text[name.end() : name.end() + 1], name.end() + 1
        if not text[rest:].strip() or self._grammar.reason.match(text, rest):
            return False
        lowest = self._texts[name[1]] == 0
        if mark == ",":
            # Japanese sets a comma, and no space, after any adverb.
            return lowest or text[rest] != " "
        return lowest and mark == "!"

    def _mentions(self, cased: str, text: str) -> Iterable[re.Match[str]]:
        """Trying the whole pattern at every character would take most of the reader's time."""
        if not (self._numeric and self._openers.isdisjoint(_words(text))):
            return self._mention.finditer(cased)
        mentions = []
        for digits in _DIGIT_RUNS.finditer(text):
            start = digits.start()
            signed = (
                self._mention.match(text, start - 1) if text[start - 1 : start] == "-" else None
            )
            if mention := signed or self._mention.match(text, start):
                mentions.append(mention)
        return mentions

    def _value(self, word: str) -> Reading:
        if word in self._readings:
            return self._readings[word]
        word = _WHOLE.sub("", str(self._grammar.numbers.get(word, word)))
        if word in self._labels:
            return self._readings[word]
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
    if text.isascii():
        return text.encode().translate(_UNPUNCTUATED).decode().split()
    return _WORD.findall(text)
