"""What the labels of common scales mean: their order, or that they are no answer."""

import re
from collections.abc import Collection

from audit.tabular.spelling import folded

_NONE = (
    r"(i )?(don.?t|do not) know|(i.?m |i am )?(not sure|unsure)|(i )?(can.?t|cannot) (choose|say)|"
    r"no (answer|response|opinion)|not (applicable|answered|asked)|(does not|doesn.?t) apply|"
    r"inapplicable|refus(ed|al)|(system.)?missing|skipped|(i )?prefer not to (say|answer)|"
    r"dk|na|n/a|iap|ns|nc|nr|no (sabe|se|contesta|responde|aplica)|prefiero no \w+|"
    r"nao (sabe|sei|respondeu|se aplica)|prefiro nao \w+|わからない|無回答"
)
_NO_ANSWER = re.compile(rf"({_NONE})( ?[/,;] ?({_NONE}))*\.?")
# Labels of common scales, each from its lowest.
_ORDERS = (
    "completely disagree|strongly disagree|disagree|somewhat disagree|slightly disagree|"
    "neither agree nor disagree|neither|neutral|slightly agree|somewhat agree|agree|strongly agree|"
    "completely agree",
    "never|rarely|seldom|occasionally|sometimes|about half the time|often|most of the time|"
    "very often|always",
    "not at all|very slightly|a little|slightly|somewhat|moderately|quite a bit|very|very much|"
    "extremely",
    "totalmente en desacuerdo|muy en desacuerdo|en desacuerdo|algo en desacuerdo|"
    "ni de acuerdo ni en desacuerdo|neutral|algo de acuerdo|de acuerdo|muy de acuerdo|"
    "totalmente de acuerdo",
    "discordo totalmente|discordo|discordo parcialmente|nem concordo nem discordo|neutro|"
    "concordo parcialmente|concordo|concordo totalmente",
    "nunca|casi nunca|raramente|rara vez|a veces|as vezes|a menudo|frequentemente|casi siempre|"
    "siempre|sempre",
)


def is_no_answer(label: str) -> bool:
    """Only a whole label: "not applicable at all" is an end of a scale."""
    return bool(_NO_ANSWER.fullmatch(folded(label)))


def is_usual(label: str) -> bool:
    return any(folded(label) in order.split("|") for order in _ORDERS)


def in_usual_order(labels: Collection[str]) -> list[str] | None:
    """From the lowest, if all belong to one common scale."""
    for order in (each.split("|") for each in _ORDERS):
        if all(folded(label) in order for label in labels):
            return sorted(labels, key=lambda label: order.index(folded(label)))
    return None
