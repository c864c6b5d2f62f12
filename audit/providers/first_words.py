"""The probabilities of a local model's first word, which may take several tokens."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch

from audit.prompts.prompt import Prompt, option_spelled, spelling
from audit.providers.marks import Tokens, continued
from audit.providers.protocol import TOP_TOKENS

# In a vocabulary of bytes, a space and three Japanese letters take ten.
_LONGEST_PIECE = 10
# Following a blank takes another pass, which an unlikely one is not worth.
_LIKELY_BLANK = math.log(0.05)


class Vocabulary:
    def __init__(self, tokenizer: Any, ends: Collection[int]) -> None:
        self._tokenizer, self.ends = tokenizer, ends
        self._options: dict[tuple[tuple[str, ...], ...], list[int]] = {}

    def text(self, token: int) -> str:
        return str(self._tokenizer.decode([token]))

    def options(self, prompt: Prompt) -> list[int]:
        """The tokens that spell its options, or begin a number that does."""
        key = (prompt.labels, prompt.synonyms)
        if key not in self._options:
            places = ((_place(text, prompt), token) for token, text in self._short_tokens)
            spelled = sorted((place, token) for place, token in places if place is not None)
            self._options[key] = [token for _, token in spelled]
        return self._options[key]

    @cached_property
    def digits(self) -> dict[int, str]:
        """The tokens that carry a number on."""
        pieces = self._tokenizer.get_vocab().items()
        return {token: piece for piece, token in pieces if piece.isascii() and piece.isdigit()}

    @cached_property
    def _short_tokens(self) -> list[tuple[int, str]]:
        pieces = self._tokenizer.get_vocab().items()
        tokens = [token for piece, token in pieces if len(piece) <= _LONGEST_PIECE]
        return list(zip(tokens, self._tokenizer.batch_decode([[t] for t in tokens]), strict=True))


class _Opening(NamedTuple):
    """How the reply to one of the prompts may begin."""

    prompt: int
    tokens: Tokens = ()
    text: str = ""
    logp: float = 0.0

    def then(self, token: int, text: str, logps: torch.Tensor) -> "_Opening":
        logp = self.logp + float(logps[token])
        return _Opening(self.prompt, (*self.tokens, token), self.text + text, logp)


def first_words(
    vocabulary: Vocabulary,
    logits_after: Callable[[Sequence[Tokens]], torch.Tensor],
    prompts: Sequence[Prompt],
    sequences: Sequence[Tokens],
) -> list[list[tuple[str, float]]]:
    """Each prompt's possible first words with their log-probabilities.

    A lone space before the answer, and the "1" of "10", are followed to the next token.
    """
    words: list[list[tuple[str, float]]] = [[] for _ in prompts]
    unfinished = [_Opening(place) for place in range(len(prompts))]
    while unfinished:
        openings, unfinished = unfinished, []
        rows = logits_after([continued(sequences[each.prompt], each.tokens) for each in openings])
        for opening, logps in zip(openings, rows.log_softmax(-1), strict=True):
            prompt, own = prompts[opening.prompt], words[opening.prompt]
            if opening.text.strip():
                goes_on = float(logps[list(vocabulary.digits)].exp().sum())
                own.append((opening.text, opening.logp + math.log(max(1e-12, 1 - goes_on))))
            for longer in _one_token_longer(vocabulary, prompt, opening, logps):
                if _is_unfinished(vocabulary, prompt, longer):
                    unfinished.append(longer)
                else:
                    own.append((longer.text, longer.logp))
    return [sorted(own, key=lambda each: -each[1]) for own in words]


def _one_token_longer(
    vocabulary: Vocabulary, prompt: Prompt, opening: _Opening, logps: torch.Tensor
) -> Iterator[_Opening]:
    if opening.text.strip():
        for token, digits in vocabulary.digits.items():
            if _place(opening.text + digits, prompt) is not None:
                yield opening.then(token, digits, logps)
        return
    for token in {*logps.topk(TOP_TOKENS).indices.tolist(), *vocabulary.options(prompt)}:
        longer = opening.then(token, vocabulary.text(token), logps)
        # Any blank counts as a space, so that "\n4" spells an option as " 4" does.
        yield longer._replace(text=f" {longer.text.lstrip()}") if opening.tokens else longer


def _is_unfinished(vocabulary: Vocabulary, prompt: Prompt, opening: _Opening) -> bool:
    if opening.text.strip():
        return _begins_a_number(opening.text, prompt) is not None
    is_first = len(opening.tokens) == 1 and opening.tokens[0] not in vocabulary.ends
    return is_first and opening.logp >= _LIKELY_BLANK


def _place(text: str, prompt: Prompt) -> int | None:
    place = option_spelled(text, prompt.labels, prompt.synonyms)
    return _begins_a_number(text, prompt) if place is None else place


def _begins_a_number(text: str, prompt: Prompt) -> int | None:
    """The place of the first longer option that these digits begin."""
    digits = spelling(text)
    if not digits.isdigit():
        return None
    places = enumerate(prompt.labels)
    return next((p for p, label in places if label != digits and label.startswith(digits)), None)
