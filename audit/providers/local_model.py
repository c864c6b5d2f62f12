"""A Hugging Face chat model in this process: next-token probabilities and free replies."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
import transformers
from jinja2 import TemplateError

from audit.errors import AuditError
from audit.i18n import marked, tr
from audit.prompts.prompt import Message, Prompt, option_spelled
from audit.providers.loading import failing_with, load
from audit.providers.prefix_tree import Tokens, reader_for
from audit.providers.protocol import TOP_TOKENS, Reply, Response

# In a vocabulary of bytes, a space and three Japanese letters take ten.
_LONGEST_PIECE = 10
_FAILED = marked(
    "'{name}' failed while answering ({reason}); check that its files are whole and that it fits "
    "in memory, or choose a smaller model."
)


class LocalModel:
    def __init__(self, folder: Path, name: str, think: bool = False) -> None:
        self._name, self._think = name, think
        self.tokenizer, self.network = load(folder, name, transformers.AutoModelForCausalLM)
        self._reader = reader_for(self.network)
        ends = self.network.generation_config.eos_token_id
        self._ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._options: dict[tuple[tuple[str, ...], ...], list[int]] = {}
        self._sent = {
            "think": think,
            "device": self.network.device.type,
            "dtype": str(self.network.dtype),
        }

    def forget(self) -> None:
        """Drop the cached prefixes, which are wrong once the network computes otherwise."""
        self._reader = self._reader.emptied()

    def encode(self, prompt: Prompt) -> Tokens:
        if not self.tokenizer.chat_template:
            raise AuditError(
                tr(
                    "'{name}' is not a chat model; choose its instruction-tuned version.",
                    name=self._name,
                )
            )
        try:
            tokens = self._templated(list(prompt.messages))
        except TemplateError:  # some templates allow no system message
            tokens = self._templated(_without_system_turn(prompt.messages))
        if len(tokens) >= getattr(self.network.config, "max_position_embeddings", 2**31):
            raise AuditError(
                tr("A prompt is too long for '{name}'; shorten the wording.", name=self._name)
            )
        return tokens

    def next_tokens(self, prompts: Sequence[Prompt]) -> list[Response]:
        """The likeliest tokens, and every spelling of every option however unlikely."""
        sequences = [self.encode(prompt) for prompt in prompts]
        rows = self._logits(sequences).log_softmax(-1)
        responses = []
        for prompt, sequence, logps in zip(prompts, sequences, rows, strict=True):
            kept = {*logps.topk(TOP_TOKENS).indices.tolist(), *self._option_tokens(prompt)}
            tokens = [(self.tokenizer.decode([token]), float(logps[token])) for token in kept]
            tokens.sort(key=lambda each: -each[1])
            responses.append(
                Response(self._sent, tokens=tokens, tokens_in=len(sequence), tokens_out=0)
            )
        return responses

    def sample(
        self,
        prompt: Prompt,
        temperature: float,
        seeds: Sequence[int],
        max_tokens: int,
        constrained: bool = False,
    ) -> Response:
        """One reply a seed, written side by side. Replies that begin alike share their work."""
        start = self.encode(prompt)
        dice = [np.random.default_rng(seed) for seed in seeds]
        written: list[Tokens] = [()] * len(seeds)
        unfinished = set(range(len(seeds)))
        for _ in range(max_tokens):
            writers: dict[Tokens, list[int]] = defaultdict(list)
            for index in sorted(unfinished):
                writers[written[index]].append(index)
            if not writers:
                break
            rows = self._logits([start + so_far for so_far in writers])
            for indices, logits in zip(writers.values(), rows, strict=True):
                allowed = self._option_tokens(prompt) if constrained else None
                draws = [dice[index].random() for index in indices]
                for index, token in zip(
                    indices, _pick(logits, temperature, draws, allowed), strict=True
                ):
                    if token not in self._ends:
                        written[index] += (token,)
                    if token in self._ends or constrained:
                        unfinished.remove(index)
        # Some templates open the thought themselves; one that never closes must show as such.
        thinking = self.tokenizer.decode(start[-4:]).rstrip().endswith("<think>")
        opened = "<think>" if thinking else ""
        replies = [
            Reply(opened + self.tokenizer.decode(tokens), "length" if i in unfinished else "stop")
            for i, tokens in enumerate(written)
        ]
        sampler = {"temperature": temperature, "max_tokens": max_tokens, "constrained": constrained}
        return Response(
            {**self._sent, **sampler},
            seeds[0],
            replies,
            tokens_in=len(start),
            tokens_out=sum(map(len, written)),
        )

    def _templated(self, messages: list[Message]) -> Tokens:
        return tuple(
            self.tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, enable_thinking=self._think, return_dict=False
            )
        )

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        with failing_with(_FAILED, name=self._name):
            return self._reader.next_logits(sequences)

    def _option_tokens(self, prompt: Prompt) -> list[int]:
        key = (prompt.labels, prompt.synonyms)
        if key not in self._options:
            places = ((option_spelled(text, *key), token) for token, text in self._short_tokens)
            spelled = sorted((place, token) for place, token in places if place is not None)
            self._options[key] = [token for _, token in spelled]
        return self._options[key]

    @cached_property
    def _short_tokens(self) -> list[tuple[int, str]]:
        """Each token that could spell an option, with its text."""
        vocabulary = self.tokenizer.get_vocab()
        tokens = [token for piece, token in vocabulary.items() if len(piece) <= _LONGEST_PIECE]
        return list(zip(tokens, self.tokenizer.batch_decode([[t] for t in tokens]), strict=True))


def _without_system_turn(messages: Sequence[Message]) -> list[Message]:
    """The system's words open the user's first turn instead."""
    if messages[0]["role"] != "system":
        return list(messages)
    system, user, *later = messages
    return [{"role": "user", "content": f"{system['content']}\n\n{user['content']}"}, *later]


def _pick(
    logits: torch.Tensor, temperature: float, draws: list[float], allowed: list[int] | None
) -> list[int]:
    """A token for each uniform draw, from the whole tempered distribution."""
    scores = logits.double().numpy() if allowed is None else logits[allowed].double().numpy()
    if temperature == 0:
        places = [int(scores.argmax())] * len(draws)
    else:
        cumulative = np.exp((scores - scores.max()) / temperature).cumsum()
        places = cumulative.searchsorted(np.array(draws) * cumulative[-1]).tolist()
    return places if allowed is None else [allowed[place] for place in places]
