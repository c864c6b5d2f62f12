"""Writing many prompts' replies side by side. A finished reply makes room for a waiting one.

A prompt is read through the prefix tree, which shares its opening with its neighbours, and is then
continued in pages. A reply that pages do not suit goes on through the reader.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
import torch

from audit.providers.marks import Tokens, continued, mark_of
from audit.providers.pages import MOST_TOKENS_HELD, TOKENS_PER_PAGE, Pages, Row
from audit.providers.prefix_tree import OneByOne, PrefixTree

# With so many rows, a processor spends its time on arithmetic and not on fetching the weights.
MOST_ROWS = 64
# Bounds the prompts that one step reads, and so the wait for a stop.
TOKENS_READ_A_STEP = 384
# For planning memory. Rows that outgrow the plan wait, and are read again later.
_USUAL_REPLY, _LEAST_GROWTH = 192, 32
# Many repeats of one prompt are mostly short and alike, so they may start with room for so few.
_ROWS_TO_START = 8
# Any lower temperature picks the same tokens, and would round to 0 in float32.
_LOWEST_TEMPERATURE = 1e-30


@dataclass(eq=False)
class Order:
    """A reply for each seed. With `allowed`, a reply is one of those tokens.

    `written` holds each finished reply, by its seed's place, with whether it was cut off.
    """

    start: Tokens
    temperature: float
    seeds: Sequence[int]
    max_tokens: int
    allowed: list[int] | None = None
    written: dict[int, tuple[Tokens, bool]] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return len(self.written) == len(self.seeds)


@dataclass(eq=False)
class _Draft:
    """Replies whose tokens are identical so far.

    `dice` holds their random generators, and `row` caches all but their last token.
    """

    order: Order
    dice: dict[int, np.random.Generator]
    tokens: Tokens = ()
    row: Row | None = None

    @property
    def sequence(self) -> Tokens:
        return continued(self.order.start, self.tokens)

    @property
    def length(self) -> int:
        return len(self.order.start) + len(self.tokens)

    @property
    def likely_growth(self) -> int:
        so_far = len(self.tokens)
        guess = max(_USUAL_REPLY - so_far, so_far // 4, _LEAST_GROWTH)
        return min(guess, self.order.max_tokens - so_far)


class Writer:
    def __init__(
        self, reader: PrefixTree | OneByOne, pages: Pages | None, ends: Collection[int]
    ) -> None:
        self._reader, self._pages, self._ends = reader, pages, ends
        self._most_tokens = pages.most_tokens if pages else MOST_TOKENS_HELD
        self._longest_row = min(reader.longest, pages.most_tokens) if pages else 0
        self._begun: set[Order] = set()
        self._active: list[_Draft] = []
        self._waiting: list[_Draft] = []
        if pages:
            pages.clear()

    def step(self, orders: Sequence[Order]) -> None:
        """Work on these orders for about one pass, the first ones first. Any other is given up."""
        self._follow(orders)
        joining = self._joining()
        del self._waiting[: len(joining)]
        self._active += joining
        self._read([draft for draft in self._active if not draft.row])
        if not joining:
            self._advance()

    def _follow(self, orders: Sequence[Order]) -> None:
        places = {order: place for place, order in enumerate(orders)}
        for draft in [draft for draft in self._active if draft.order not in places]:
            self._retire(draft)
        waiting = [draft for draft in self._waiting if draft.order in places]
        for order in orders:
            if order not in self._begun:
                order.written.clear()
                waiting.append(
                    _Draft(order, dict(enumerate(map(np.random.default_rng, order.seeds))))
                )
        self._waiting = sorted(waiting, key=lambda draft: places[draft.order])
        self._begun = set(orders)

    def _joining(self) -> list[_Draft]:
        """The first waiting drafts, as far as memory is likely to last."""
        rows = [draft for draft in self._active for _ in draft.dice]
        joining: list[_Draft] = []
        to_read = 0
        for draft in self._waiting:
            is_sibling = bool(joining) and joining[-1].order is draft.order
            to_read += len(draft.tokens) if is_sibling else draft.length
            if joining and to_read > TOKENS_READ_A_STEP:
                break
            if rows and not self._fit([*rows, *[draft] * min(len(draft.dice), _ROWS_TO_START)]):
                # A pass fetches all the weights, which is not worth it for a row or two more.
                is_worth_it = sum(len(each.dice) for each in joining) >= len(self._active) // 10
                return joining if is_worth_it else []
            joining.append(draft)
            rows += [draft] * len(draft.dice)
        return joining

    def _fit(self, rows: Sequence[_Draft]) -> bool:
        """Whether the drafts are likely to fit in the cache.

        Memory peaks just before a row ends, when the rows that outlast it have grown as much.
        """
        if len(rows) > MOST_ROWS:
            return False
        by_end = sorted(rows, key=lambda draft: -draft.likely_growth)
        held = accumulate(draft.length + TOKENS_PER_PAGE // 2 for draft in by_end)
        return all(
            tokens + count * draft.likely_growth <= self._most_tokens
            for count, (draft, tokens) in enumerate(zip(by_end, held, strict=True), 1)
        )

    def _read(self, drafts: Sequence[_Draft]) -> None:
        """Advance the drafts by one token through the reader.

        Of the drafts too long for its cache, only one advances per step.
        """
        if shared := [draft for draft in drafts if draft.length <= self._reader.longest]:
            next_in_line = [draft.sequence for draft in self._waiting[:1]]
            logits = self._reader.next_logits([draft.sequence for draft in shared], next_in_line)
            self._go_on(shared, logits)
        if whole := [draft for draft in drafts if draft not in shared][:1]:
            self._go_on(whole, self._reader.next_logits([whole[0].sequence]))

    def _advance(self) -> None:
        if not self._pages:
            return
        while True:
            drafts = [draft for draft in self._active if draft.row]
            rows = [draft.row for draft in drafts if draft.row]
            if self._pages.can_advance(rows):
                break
            youngest = min(drafts, key=lambda draft: len(draft.tokens))
            self._retire(youngest)
            self._waiting.append(youngest)
        if drafts:
            latest = [draft.tokens[-1] + mark_of(draft.order.start) for draft in drafts]
            self._go_on(drafts, self._pages.advance(rows, latest))

    def _go_on(self, drafts: Sequence[_Draft], logits: torch.Tensor) -> None:
        """Draw each reply's next token. Replies that draw different tokens part ways."""
        for draft, own in zip(drafts, logits, strict=True):
            branches = self._branches(draft, own)
            if not branches:
                self._retire(draft)
                continue
            self._hold(draft)
            (draft.tokens, draft.dice), *others = branches
            for tokens, dice in others:
                self._branch_off(_Draft(draft.order, dice, tokens), draft.row)

    def _branches(
        self, draft: _Draft, logits: torch.Tensor
    ) -> list[tuple[Tokens, dict[int, np.random.Generator]]]:
        """The replies that go on, by their tokens. The order gets those that end here."""
        order = draft.order
        draws = [die.random() for die in draft.dice.values()]
        picked = _pick(logits, order.temperature, draws, order.allowed)
        going_on: dict[int, dict[int, np.random.Generator]] = defaultdict(dict)
        for (place, die), token in zip(draft.dice.items(), picked, strict=True):
            if token in self._ends:
                order.written[place] = draft.tokens, False
            elif order.allowed is not None or len(draft.tokens) + 1 >= order.max_tokens:
                order.written[place] = (*draft.tokens, token), order.allowed is None
            else:
                going_on[token][place] = die
        return [((*draft.tokens, token), dice) for token, dice in going_on.items()]

    def _hold(self, draft: _Draft) -> None:
        """Keep the draft's states in pages, if its next token can be computed there."""
        if draft.length >= self._longest_row:
            self._release(draft)
        elif self._pages and not draft.row and self._pages.has_room_for(draft.length):
            states = self._reader.states_of(draft.sequence)
            draft.row = None if states is None else self._pages.add(states)

    def _branch_off(self, branch: _Draft, row: Row | None) -> None:
        lacks_pages = row and self._pages and not self._pages.has_room_for(row.length)
        if lacks_pages or len(self._active) >= MOST_ROWS:
            self._waiting.append(branch)
        else:
            branch.row = self._pages.copy(row) if row and self._pages else None
            self._active.append(branch)

    def _retire(self, draft: _Draft) -> None:
        self._active.remove(draft)
        self._release(draft)

    def _release(self, draft: _Draft) -> None:
        if self._pages and draft.row:
            self._pages.release(draft.row)
        draft.row = None


def _pick(
    logits: torch.Tensor, temperature: float, draws: list[float], allowed: list[int] | None
) -> list[int]:
    """A token for each uniform draw, from the whole tempered distribution."""
    scores = logits if allowed is None else logits[allowed]
    if temperature == 0:
        places = [int(scores.argmax())] * len(draws)
    else:
        tempered = (scores - scores.max()).div_(max(temperature, _LOWEST_TEMPERATURE))
        cumulative = tempered.exp_().cumsum_(0)
        places = torch.searchsorted(cumulative, torch.tensor(draws) * cumulative[-1]).tolist()
    return places if allowed is None else [allowed[place] for place in places]
