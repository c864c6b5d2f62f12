"""What a set of directions is, and whether it was validated."""

from collections.abc import Iterator

from audit.design.sections import ENGAGEMENT
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, entries
from audit.studies.probes.card import LEAST_AUROC, Check, ProbeCard, Scored
from audit.words import counted, listed

REPRESENTS = (
    "A direction shows what the model represents. It says nothing of whether the model has any "
    "experience."
)


def direction_name(direction: str) -> str:
    return "engaging minus disengaging" if direction == ENGAGEMENT else direction


def describe_card(card: ProbeCard) -> Iterator[Block]:
    yield _origin(card)
    yield _scores(card, card.checks)
    yield from not_validated(card.unvalidated())


def describe_check(card: ProbeCard, check: Check) -> Iterator[Block]:
    yield _origin(card)
    yield _scores(card, [check])
    yield from not_validated([e for e, each in check.emotions.items() if not each.validated])


def not_validated(emotions: list[str]) -> Iterator[Text]:
    if emotions:
        yield Text(f"Not validated for this model: {listed(emotions)}.", "warning")


def by_direction(card: ProbeCard) -> Table:
    checks, failed = [check for check in card.checks if check.emotions], card.unvalidated()

    def auroc(check: Check, emotion: str) -> str:
        own = check.emotions.get(emotion)
        return f"{own.auroc:.2f} ({counted(own.texts, 'text')})" if own else terms.UNKNOWN

    rows = [
        entries(
            emotion,
            *(auroc(check, emotion) for check in checks),
            Entry("▼ not validated", tone="reversed")
            if emotion in failed
            else Entry("▲ validated", tone="replicated"),
        )
        for emotion in card.emotions
    ]
    header = entries("Direction", *(_where(card, check) for check in checks), "For this model")
    rule = (
        f"Validated means an AUROC of {LEAST_AUROC} or more, and above chance at p < 0.05, in "
        "every check that has five texts of the emotion."
    )
    return Table("Each direction's AUROC.", header, rows, [rule])


def _origin(card: ProbeCard) -> Text:
    return Text(
        f"'{card.name}' holds {len(card.emotions)} directions at layer {card.layer} of "
        f"{len(card.by_layer)} in {card.model} (revision {card.revision[:12]}), from "
        f"{counted(card.texts, 'text')}, with {counted(card.components, 'neutral component')} "
        f"removed. Texts: {card.source}."
    )


def _where(card: ProbeCard, check: Check) -> str:
    return check.corpus + ", cross-validated" * (check is card.checks[0])


def _scores(card: ProbeCard, checks: list[Check]) -> Table:
    def pair(scored: Check | Scored | None) -> Entry:
        if scored is None or scored.auroc is None:
            return Entry(terms.UNKNOWN)
        return Entry(f"AUROC {scored.auroc:.2f}", f"accuracy {terms.percent(scored.accuracy)}")

    def valence(check: Check) -> Entry:
        plain = check.valence_r_of_means
        return Entry(terms.number(check.valence_r), "" if plain is None else f"means: {plain:.2f}")

    rows = [
        entries(
            _where(card, check),
            f"{check.texts:,}",
            *map(pair, (check, check.bag_of_words, check.shuffled)),
            valence(check),
        )
        for check in checks
    ]
    columns = ("Checked on", "Texts", "Directions", "Bag of words", "Shuffled labels", "Valence r")
    notes = [f"AUROC: {terms.EXPLANATIONS['AUROC']}"]
    if any(check.valence_r is not None for check in checks):
        notes.append(
            "Valence r sets people's valence against a readout fitted to the build's own positive "
            "and negative texts; “means” is the plain positive directions less the negative ones."
        )
    if checks[0] is card.checks[0]:
        notes.append("The layer was chosen on the cross-validated texts, which flatters that row.")
    return Table("How well the directions tell emotions apart.", entries(*columns), rows, notes)
