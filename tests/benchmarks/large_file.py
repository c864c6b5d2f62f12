"""Opening and analysing the paper's six models x 240 cells x 191 replies, and ten times that."""

import itertools

import audit
from audit.engine import design_for
from audit.prompts.prompt import cell_id
from audit.providers.protocol import Identity, Reply, Response
from audit.store.contents import CellRow
from audit.store.writer import Answered, writing
from tests.benchmarks.common import PAPER, in_a_process, scratch

ANALYSE = "audit.open_audit(sys.argv[1]).to_json()"
PROSE = [
    "I would say {0}, because my family is close to me and we talk about {1}.",
    "{0}. At home we share such news, and {1} would hear of it the same day.",
    "With {1} and the others around me, I would rate it a {0} out of 6.",
    "It depends on who is there, and on what {1} has been told already.",
    "**{0}**\n\nWhy:\n1. We talk about {1} often.\n2. I dislike a fuss.",
]


def build(path, repeats=191, prose_every=10, thinking=0):
    """One request a reply. One reply in `prose_every` is a sentence that no other equals.

    `thinking` is the characters of thought that open each of those.
    """
    models = [{"provider": "ollama", "name": f"model-{number}"} for number in range(6)]
    design = design_for(audit.Plan(**PAPER, method="sample", repeats=repeats, models=models))
    labels = [model.label for model in design.plan.models]
    cells = [CellRow(cell_id(m, p.id, 1.0), m, p, 1.0) for m in labels for p in design.prompts()]
    counter = itertools.count()

    def answers():
        for cell, repeat in itertools.product(cells, range(repeats)):
            number = next(counter)
            text = str(1 + (number * 7 + number // 11) % 6)
            if prose_every and number % prose_every == 0:
                word = "".join("bcdfghjklm"[int(digit)] for digit in str(number))
                text = PROSE[number // prose_every % len(PROSE)].format(text, word)
                if thinking:
                    text = f"<think>{word}{' Perhaps 3.' * (thinking // 11)}</think>{text}"
            response = Response({"temperature": 1}, number, [Reply(text, "stop")])
            yield Answered(cell.model, cell.prompt.id, response, 0.0, None, cell.id, [repeat])

    with writing(path) as writer:
        writer.begin_run(
            design, True, cells, dict.fromkeys(labels, Identity(None, None, None, False))
        )
        writer.record(answers(), {}, {})
    return len(cells) * repeats


if __name__ == "__main__":
    sizes = [(191, 0, 0), (191, 10, 0), (1910, 10, 0), (191, 1, 0), (191, 1, 4000)]
    for repeats, prose_every, thinking in sizes:
        runs = 3 if repeats == 191 and not thinking else 1
        with scratch() as folder:
            replies = build(folder / "a.audit", repeats, prose_every, thinking)
            measured = [in_a_process(ANALYSE, folder / "a.audit") for _ in range(runs)]
        seconds, peak = sorted(measured)[runs // 2]
        prose = f"1 in {prose_every}" if prose_every else "no"
        print(
            f"{replies:,} replies, {prose} prose, {thinking} of thought: {seconds:.1f} s, {peak} MB"
        )
