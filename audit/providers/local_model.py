"""A Hugging Face chat model in this process: next-token probabilities and free replies."""

import datetime
import re
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import torch
import transformers
from jinja2 import TemplateError

from audit.errors import AuditError
from audit.i18n import StoredMessage, marked, tr
from audit.prompts.prompt import Message, Prompt
from audit.providers.first_words import Vocabulary, first_words
from audit.providers.loading import failing_with, load
from audit.providers.marks import Tokens, unmarked
from audit.providers.pages import Pages, pages_for
from audit.providers.prefix_tree import LogitReader, reader_for
from audit.providers.protocol import SYSTEM_ROLE, Reply, Response, as_recorded, messages_for
from audit.providers.shortcuts import attend_in_blocks
from audit.providers.spec import ModelSpec, Precision
from audit.providers.writing import Order, Writer

_FAILED = marked(
    "'{name}' failed while answering ({reason}); check that its files are whole and that it fits "
    "in memory, or choose a smaller model."
)
# Further digits of a log-probability are float32's rounding, and would double the file.
_DECIMALS = 5
# How a chat template asks for today's date. transformers lets no other clock be passed in.
_CLOCK = re.compile(r"""strftime_now\(\s*(["'])(?P<layout>.*?)\1\s*\)""")


class LocalModel:
    def __init__(
        self,
        folder: Path,
        name: str,
        think: bool = False,
        precision: Precision | None = None,
        date: datetime.date | None = None,
    ) -> None:
        self._name, self._think, date = name, think, date or datetime.date.today()
        kind = transformers.AutoModelForCausalLM
        self.tokenizer, self.network = load(folder, name, kind, precision)
        attend_in_blocks(self.network)
        self.reader = reader_for(self.network)
        self._writer: Writer | None = None
        ends = self.network.generation_config.eos_token_id
        self._ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._vocabulary = Vocabulary(self.tokenizer, self._ends)
        template = self.tokenizer.get_chat_template() if self.tokenizer.chat_template else ""
        self._template = _CLOCK.sub(lambda call: repr(date.strftime(call["layout"])), template)
        self.dropped: dict[str, str] = {}
        if template and (reason := self._why_no_system_role()):
            self.dropped[SYSTEM_ROLE] = reason
        self._sent = {
            "think": think,
            "device": self.network.device.type,
            "dtype": str(self.network.dtype),
        }
        if self._template != template:
            self._sent["date"] = date.isoformat()

    @classmethod
    def of(cls, folder: Path, spec: ModelSpec) -> Self:
        return cls(folder, spec.name, spec.think, spec.precision, spec.date)

    def encode(self, prompt: Prompt) -> Tokens:
        if not self._template:
            raise AuditError(
                tr(
                    "'{name}' is not a chat model; choose its instruction-tuned version.",
                    name=self._name,
                )
            )
        tokens = self._templated(messages_for(prompt, self.dropped))
        if len(tokens) >= getattr(self.network.config, "max_position_embeddings", 2**31):
            raise AuditError(
                tr("A prompt is too long for '{name}'; shorten the prompt texts.", name=self._name)
            )
        return tokens

    def next_tokens(
        self, prompts: Sequence[Prompt], reader: LogitReader | None = None
    ) -> list[Response]:
        """The likeliest first words, and every spelling of every option however unlikely."""
        reader = reader or self.reader
        sequences = [self.encode(prompt) for prompt in prompts]
        words: dict[int, list[tuple[str, float]]] = {}
        # Pass by pass, so that a first word is followed while its prompt is still cached.
        for group in map(set, reader.passes(sequences)):
            places = [place for place, sequence in enumerate(sequences) if sequence in group]
            unread = [
                s for place, s in enumerate(sequences) if place not in words and s not in group
            ]
            # The next call is likely to go on where this one ends.
            read = partial(self._logits, reader, later=[*unread, sequences[-1]])
            asked = [prompts[place] for place in places], [sequences[place] for place in places]
            for place, own in zip(places, first_words(self._vocabulary, read, *asked), strict=True):
                words[place] = [(word, round(logp, _DECIMALS)) for word, logp in own]
        sent = as_recorded(self._sent, self.dropped)
        return [
            Response(sent, tokens=words[place], tokens_in=len(sequence), tokens_out=0)
            for place, sequence in enumerate(sequences)
        ]

    def order(
        self,
        prompt: Prompt,
        temperature: float,
        seeds: Sequence[int],
        max_tokens: int,
        constrained: bool = False,
    ) -> Order:
        allowed = self._vocabulary.options(prompt) if constrained and not prompt.is_open else None
        return Order(self.encode(prompt), temperature, seeds, max_tokens, allowed)

    def write(self, orders: Sequence[Order]) -> dict[Order, Response]:
        """Work on the orders for about one pass, and return those that it finishes.

        Call it again with the rest, and with any new ones. An order that is left out is given up.
        """
        writer, self._writer = self._writer, None  # a step that fails leaves its writer unusable
        with failing_with(_FAILED, name=self._name):
            writer = writer or Writer(self.reader, self._pages, self._ends)
            writer.step(orders)
        self._writer = writer
        return {order: self._response_to(order) for order in orders if order.is_finished}

    def log_probabilities(
        self, start: Tokens, endings: Sequence[Tokens], reader: LogitReader | None = None
    ) -> list[float]:
        """The log-probability of each whole ending after `start`, summed over its tokens."""
        stems = sorted({ending[:length] for ending in endings for length in range(len(ending))})
        rows = self._logits(reader or self.reader, [start + stem for stem in stems]).log_softmax(-1)
        after = dict(zip(stems, rows, strict=True))
        return [
            sum(float(after[ending[:place]][token]) for place, token in enumerate(ending))
            for ending in endings
        ]

    @cached_property
    def _pages(self) -> Pages | None:
        return pages_for(self.network, self.reader)

    def _response_to(self, order: Order) -> Response:
        # Some templates open the thought themselves; one that never closes must show as such.
        thinking = self.tokenizer.decode(unmarked(order.start[-4:])).rstrip().endswith("<think>")
        opened = "<think>" if thinking else ""
        written = [order.written[place] for place in range(len(order.seeds))]
        replies = [
            Reply(opened + self.tokenizer.decode(tokens), "length" if is_cut_off else "stop")
            for tokens, is_cut_off in written
        ]
        sampler = {
            "temperature": order.temperature,
            "max_tokens": order.max_tokens,
            "constrained": order.allowed is not None,
        }
        return Response(
            as_recorded(self._sent | sampler, self.dropped),
            order.seeds[0],
            replies,
            tokens_in=len(order.start),
            tokens_out=sum(len(tokens) for tokens, _ in written),
        )

    def _templated(self, messages: list[Message]) -> Tokens:
        return tuple(
            self.tokenizer.apply_chat_template(
                messages,
                add_generation_prompt=True,
                enable_thinking=self._think,
                chat_template=self._template,
                return_dict=False,
            )
        )

    def _logits(
        self, reader: LogitReader, sequences: Sequence[Tokens], later: Sequence[Tokens] = ()
    ) -> torch.Tensor:
        with failing_with(_FAILED, name=self._name):
            return reader.next_logits(sequences, later)

    def _why_no_system_role(self) -> str | None:
        """Why the chat template cannot take a system message (it refuses or skips it), or None."""

        def rendered(system: str) -> Tokens:
            return self._templated(
                [{"role": "system", "content": system}, {"role": "user", "content": "?"}]
            )

        try:
            skipped = rendered("One.") == rendered("Quite another.")
        except TemplateError:
            return StoredMessage("template-refuses-system")
        return StoredMessage("template-skips-system") if skipped else None
