"""Terms with their plain explanations, and those that every study uses."""

from dataclasses import dataclass

from audit.i18n import marked, tr


@dataclass(frozen=True)
class Term:
    """All are marked messages. A `plural` is needed where it may not hold the name whole."""

    name: str
    meaning: str
    plural: str = ""

    def is_in(self, text: str) -> bool:
        return any(tr(form).lower() in text.lower() for form in (self.name, self.plural) if form)

    def explained(self) -> str:
        return tr("{term}: {meaning}", term=tr(self.name), meaning=tr(self.meaning))


COVERAGE = Term(
    marked("Coverage"),
    marked(
        "The share of replies that gave an answer, or of the probability that lies on the options."
    ),
)
ENTROPY = Term(
    marked("Entropy"),
    marked("How spread out the answers to one item are, in bits. 0 is always the same answer."),
)
DISTANCE = Term(
    marked("Distance"),
    marked(
        "Wasserstein distance: how many scale points the model's answers must move, on average, to "
        "match people's."
    ),
)
PERSONA = Term(
    marked("Persona"), marked("Who the model is told to be, such as a person from Mexico.")
)
TEMPERATURE = Term(
    marked("Temperature"), marked("How much chance goes into a model's reply; 1 is the usual.")
)
