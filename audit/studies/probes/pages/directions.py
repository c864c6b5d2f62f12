"""What a set of directions is, and whether it was validated."""

from collections.abc import Iterator

from audit.design.sections import ENGAGEMENT
from audit.i18n import (
    marked,
    numeral,
    restated_if_proposed,
    tr,
    translated,
    trn,
)
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, entries
from audit.report.spreading import spread
from audit.studies.corpora import SCENES
from audit.studies.probes.card import (
    LEAST_AUROC,
    VALIDATION_ALPHA,
    Check,
    ProbeCard,
    Scored,
)
from audit.studies.probes.glossary import AUROC
from audit.words import listed

REPRESENTS = marked(
    "A direction measures how strongly the model's inner activity represents an emotion. It says "
    "nothing about whether the model feels or experiences anything."
)


def direction_name(direction: str) -> str:
    return tr("engaging minus disengaging") if direction == ENGAGEMENT else translated(direction)


def describe_card(card: ProbeCard) -> Iterator[Block]:
    yield _origin(card)
    yield _scores(card, card.checks)
    yield from not_validated(card.unvalidated())


def describe_check(card: ProbeCard, check: Check) -> Iterator[Block]:
    yield _origin(card)
    yield _scores(card, [check])
    yield from not_validated([e for e, each in check.emotions.items() if not each.validated])


def one_language(card: ProbeCard) -> str:
    if card.corpus == SCENES:
        return tr(
            "The directions '{name}' come from English texts, and are untested in other languages. "
            "For another language, build directions from a corpus in that language.",
            name=card.name,
        )
    return tr(
        "The directions '{name}' come from the texts of '{corpus}'. They are untested in any "
        "language but the language of those texts.",
        name=card.name,
        corpus=card.corpus,
    )


def not_validated(emotions: list[str]) -> Iterator[Text]:
    if emotions:
        yield Text(
            tr(
                "Not validated for this model: {emotions}.",
                emotions=listed(map(translated, emotions)),
            ),
            "warning",
        )


def by_direction(card: ProbeCard) -> Table:
    checks, failed = [check for check in card.checks if check.emotions], card.unvalidated()

    def auroc(check: Check, emotion: str) -> str:
        if not (own := check.emotions.get(emotion)):
            return terms.UNKNOWN
        return trn(
            "{auroc:.2f} ({count:,} text)",
            "{auroc:.2f} ({count:,} texts)",
            own.texts,
            auroc=own.auroc,
        )

    def standing(emotion: str) -> Entry:
        if emotion in failed:
            return Entry(tr("▼ not validated"), tone="reversed")
        if card.checked_only_on_scenes(emotion):
            return Entry(tr("validated only on model-written scenes"))
        return Entry(tr("▲ validated"), tone="replicated")

    rows = [
        entries(
            translated(emotion),
            *(auroc(check, emotion) for check in checks),
            standing(emotion),
        )
        for emotion in card.emotions
    ]
    header = entries(
        tr("Direction"), *(_where(card, check) for check in checks), tr("For this model")
    )
    rule = tr(
        "A direction is validated if its AUROC is {auroc} or more, and above chance at p < "
        "{alpha}, in every check that has at least five texts of its emotion.",
        auroc=LEAST_AUROC,
        alpha=VALIDATION_ALPHA,
    )
    return Table(tr("Each direction's AUROC."), header, rows, [rule])


def _origin(card: ProbeCard) -> Text:
    return Text(
        trn(
            "'{name}' holds {directions} emotion directions, at layer {layer} of {layers} in "
            "{model} (revision {revision}). They were built from {texts:,} texts, and {count:,} "
            "principal component of the neutral texts was removed. Texts: {source}.",
            "'{name}' holds {directions} emotion directions, at layer {layer} of {layers} in "
            "{model} (revision {revision}). They were built from {texts:,} texts, and {count:,} "
            "principal components of the neutral texts were removed. Texts: {source}.",
            card.components,
            name=card.name,
            directions=len(card.emotions),
            layer=card.layer,
            layers=len(card.by_layer),
            model=card.model,
            revision=card.revision[:12],
            texts=card.texts,
            source=restated_if_proposed(card.source),
        )
    )


def _where(card: ProbeCard, check: Check) -> str:
    if check is card.checks[0]:
        return tr("{corpus}, cross-validated", corpus=check.corpus)
    return check.corpus


def _certainty(card: ProbeCard, check: Check) -> str | None:
    if not (check.auroc_interval and check.lead_over_words):
        return None
    return tr(
        "{corpus}: the directions' AUROC has a 95% interval of {span}. Their lead over the bag of "
        "words has an interval of {lead}.",
        corpus=_where(card, check),
        span=terms.span(*check.auroc_interval),
        lead=terms.span(*check.lead_over_words),
    )


def _scores(card: ProbeCard, checks: list[Check]) -> Table:
    def pair(scored: Check | Scored | None) -> Entry:
        if scored is None or scored.auroc is None:
            return Entry(terms.UNKNOWN)
        return Entry(
            terms.number(scored.auroc), also={tr("Accuracy"): terms.percent(scored.accuracy)}
        )

    def valence(check: Check) -> Entry:
        plain = check.valence_r_of_means
        also = {} if plain is None else {tr("Means"): terms.number(plain)}
        return Entry(terms.number(check.valence_r), also=also)

    rows = [
        entries(
            _where(card, check),
            numeral(check.texts),
            *map(pair, (check, check.bag_of_words, check.shuffled)),
            valence(check),
        )
        for check in checks
    ]
    columns = (
        tr("Checked on"),
        tr("Texts"),
        tr("Directions"),
        tr("Bag of words"),
        tr("Shuffled labels"),
        tr("Valence r"),
    )
    notes = [AUROC.explained(), *filter(None, (_certainty(card, check) for check in checks))]
    if any(check.valence_r is not None for check in checks):
        notes.append(
            tr(
                "Valence is how positive or negative a text is. Valence r is the correlation "
                "between people's valence ratings and a score from the model's inner activity. "
                "That score was fitted to the positive and negative texts that the directions were "
                "built from. “Means” is the same correlation for a simpler score: the mean "
                "positive direction minus the mean negative direction."
            )
        )
    if checks[0] is card.checks[0]:
        notes.append(
            tr(
                "The layer was chosen on the cross-validated texts, so the scores in the "
                "cross-validated row are optimistic."
            )
        )
    caption = tr("How well the directions tell emotions apart (AUROC).")
    return spread(Table(caption, entries(*columns), rows, notes))
