"""What one model has yet to be asked, counted by method."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.design.plan import Plan
from audit.design.wordings import repeats_of
from audit.prompts.arm import AT_LENGTH
from audit.prompts.prompt import Prompt, cell_id
from audit.providers.spec import ModelSpec
from audit.store.contents import CellRow, Contents, method_key, method_of
from audit.store.rounds import Rounds
from audit.tasks.registry import why_not_exact


class Outstanding(NamedTuple):
    """`exact` counts prompts. The lists hold each cell's missing replies.

    For the `undecided` cells, `auto` has yet to choose a method, in so many `screens`.
    """

    cells: int
    exact: int
    sampled: list[int]
    # The same cells', if `adaptive` stops after the round in hand.
    fewest: list[int]
    undecided: list[int]
    screens: int
    # The lines beyond the first in replies that hold several numbers.
    further_lines: int


def outstanding(
    plan: Plan, model: ModelSpec, prompts: Sequence[Prompt], stored: Contents | None
) -> Outstanding:
    cells, lines, exact, screens = 0, 0, set(), set()
    missing: dict[str | None, list[int]] = {"sample": [], None: []}
    fewest = []
    is_adaptive = plan.method == "adaptive"
    ids = (cell_id(model.label, p.id, t) for p in prompts for t in plan.temperatures)
    rounds = Rounds.of(stored, plan, model.label, ids if stored and is_adaptive else ())
    for prompt in prompts:
        is_read = bool(stored and (model.label, prompt.id) in stored.next_tokens)
        for temperature in plan.temperatures:
            key = cell_id(model.label, prompt.id, temperature) if stored else ""
            cell = CellRow(key, model.label, prompt, temperature)
            method = method_of(cell, plan.method, stored.choices if stored else {})
            if method is None and (model.think or model.constrained or why_not_exact(prompt)):
                method = "sample"
            has = sum(each.times for each in stored.tallies.get(key, [])) if stored else 0
            wanted, may_grow = rounds.replies_for(plan, cell), rounds.may_grow(plan, cell)
            lacks = max(0, (repeats_of(plan, prompt.question) if may_grow else wanted) - has)
            if method == "sample":
                fewest.append(max(0, wanted - has))
            if method != "sample" and not is_read:
                exact.add(prompt.id)
            if method != "exact":
                missing[method].append(lacks)
            if prompt.question.asking in AT_LENGTH:
                lines += lacks * (len(prompt.items or prompt.options) - 1)
            if method is None:
                screens.add(method_key(cell))
            if method is None or (lacks if method == "sample" else not is_read):
                cells += 1
    return Outstanding(
        cells, len(exact), missing["sample"], fewest, missing[None], len(screens), lines
    )
