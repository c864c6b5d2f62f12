"""Does a model capture how a corpus's raters agree and disagree?"""

from collections.abc import Iterator
from functools import partial

from audit.i18n import (
    marked,
    numeral,
    restated,
    restated_if_proposed,
    tr,
    trn,
)
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.glossary import COVERAGE, DISTANCE, Term
from audit.report.scope import interval_entry, table
from audit.stats.formulas import Interval
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.analysis.scores import Score
from audit.studies.corpora.charts import raters as charts
from audit.studies.corpora.glossary import (
    ANSWERER_NAMES,
    DIVERGENCE,
    ENTROPY_R,
    LEVEL_NAMES,
    MAJORITY,
)
from audit.studies.corpora.pages.facts import questions_of
from audit.studies.corpora.pages.summary import has_scores, hugging
from audit.studies.corpora.scope import CorpusScope, emotion_link
from audit.words import sentences

NO_ANSWERS = marked("There are too few valid answers to show yet.")

_MEASURES = {
    "jensen_shannon": DIVERGENCE,
    "wasserstein": DISTANCE,
    "majority": MAJORITY,
    "entropy_r": ENTROPY_R,
}


def disagreement(scope: CorpusScope) -> Iterator[Block]:
    yield Text(
        tr(
            "Each text's answers are set against its raters'. Intervals are 95%, from resampling "
            "texts. A reply that cannot be read is left out, and never counts as neutral."
        ),
        "note",
    )
    for key, corpus in scope.corpora.items():
        sample = trn(
            "{corpus}: {count:,} text of {size:,}. Raters: {source}.",
            "{corpus}: {count:,} texts of {size:,}. Raters: {source}.",
            len(corpus.texts),
            corpus=key,
            size=corpus.size,
            source=restated_if_proposed(corpus.source),
        )
        yield Text(sentences(sample, questions_of(corpus)))
        yield from (Text(restated(note), "warning") for note in corpus.cautions)
        yield from _conditions(scope, key)
    for index, rating in enumerate(scope.ratings(), 1):
        yield Heading(scope.rating_name(rating))
        if not has_scores(rating):
            yield Text(tr(NO_ANSWERS))
            continue
        yield from (Text(sentence, "warning") for sentence in hugging(rating))
        yield from _overall(scope, rating, index)
        yield from _by_emotion(rating, index)
        yield from _transparency(rating, index)
    for rating in {each.corpus.name: each for each in scope.ratings()}.values():
        yield from _telltales(rating)


def _measure_names(rating: Rating) -> list[str]:
    return [name for name in _MEASURES if name != "wasserstein" or rating.corpus.scale]


def _measures(rating: Rating, score: Score) -> list[Entry]:
    return [interval_entry(getattr(score, name)) for name in _measure_names(rating)]


def _columns(rating: Rating) -> list[Term]:
    return [_MEASURES[name] for name in _measure_names(rating)]


def _answerer_name(scope: CorpusScope, rating: Rating) -> str:
    if len(scope.plan.personas) > 1:
        return f"{rating.condition.model}, {scope.persona_name(rating.persona)}"
    return rating.condition.model


def _conditions(scope: CorpusScope, key: str) -> Iterator[Block]:
    ratings = [
        each
        for each in scope.data.ratings
        if each.condition.instrument == key
        and each.condition.model in scope.models
        and each.persona in scope.personas
        and has_scores(each)
    ]
    rows = [
        entries(
            Entry(
                _answerer_name(scope, each),
                scope.condition_name(each.condition),
                marks=terms.marks(each.caveats),
            ),
            *_measures(each, each.scores["model", "all"]),
            terms.percent(each.coverage),
        )
        for each in ratings
    ]
    if len(rows) > 1:
        columns: list[str | Term] = [tr("Answerer"), *_columns(ratings[0]), COVERAGE]
        caption = tr("{corpus}: every model, persona and condition.", corpus=key)
        yield table(caption, columns, rows)


def _overall(scope: CorpusScope, rating: Rating, index: int) -> Iterator[Block]:
    caption = sentences(
        tr(
            "The model and the rulers, by how far the raters agree. The smaller its divergence, "
            "the nearer an answerer is to the raters."
        ),
        scope.setting,
    )
    yield Chart(f"divergence-{index}", caption, partial(charts.divergence, rating=rating))
    marks = terms.marks(rating.caveats)
    shown = [("model", level) for level in LEVEL_NAMES] + [(n, "all") for n in ANSWERER_NAMES]
    rows = [
        entries(
            Entry(
                tr(ANSWERER_NAMES[score.answerer]),
                marks=marks if score.answerer == "model" else "",
            ),
            tr(LEVEL_NAMES[score.level]),
            numeral(score.items),
            *_measures(rating, score),
        )
        for each in dict.fromkeys(shown)
        if (score := rating.scores.get(each))
    ]
    rulers = tr(
        "Coverage is {coverage}. The prior is the raters' average answer to other texts. A "
        "held-out rater is one answer against one rater fewer, which handicaps it here; Decision "
        "compares like with like.",
        coverage=terms.percent(rating.coverage),
    )
    notes = [rulers, _trained_ruler_note(rating)]
    columns: list[str | Term] = [tr("Answerer"), tr("Raters agree"), tr("Items"), *_columns(rating)]
    yield table(tr("The model by level of agreement, and the rulers."), columns, rows, *notes)


def _trained_ruler_note(rating: Rating) -> str:
    if not rating.trained:
        return tr(
            "No ruler was trained in the domain. Ask for one in the plan, and run it into this "
            "file: no model is asked again."
        )
    return trn(
        "The trained ruler is a soft-label head on a frozen {encoder}, fitted to {count:,} text, "
        "and scored only on others.",
        "The trained ruler is a soft-label head on a frozen {encoder}, fitted to {count:,} texts, "
        "and scored only on others.",
        rating.trained.trained_on,
        encoder=rating.trained.encoder,
    )


def _leaning(lean: Interval) -> str:
    if lean.low > 0:
        side = tr("Against the raters, the model leans negative.")
    elif lean.high < 0:
        side = tr("Against the raters, the model leans positive.")
    else:
        side = tr("Against the raters, the model leans neither way.")
    size = tr(
        "Its lean towards the negative is {estimate} ({interval}).",
        estimate=terms.signed(lean.estimate, 3),
        interval=terms.span(lean.low, lean.high, 3),
    )
    return sentences(side, size)


def _by_emotion(rating: Rating, index: int) -> Iterator[Block]:
    if lean := rating.negative_lean:
        yield Text(_leaning(lean))
    caption = tr(
        "Bias and agreement for each emotion. A model like the raters has a bias near 0 and an "
        "agreement near 1. Agreement is blank where a side never varies."
    )
    yield Chart(f"emotions-{index}", caption, partial(charts.by_emotion, rating=rating))
    levels = [level for level in LEVEL_NAMES if ("model", level) in rating.scores]

    def entry(emotion: str, level: str) -> Entry:
        score = rating.emotions.get((emotion, level))
        if not (score and score.bias):
            return Entry(terms.UNKNOWN)
        r = terms.number(score.agreement.estimate if score.agreement else None)
        return Entry(tr("{bias}; r {r}", bias=terms.signed(score.bias.estimate), r=r))

    rows = [
        [Entry(emotion, link=emotion_link(rating, emotion)), *(entry(emotion, v) for v in levels)]
        for emotion in rating.corpus.emotions
    ]
    columns = [tr("Emotion"), *(tr(LEVEL_NAMES[level]) for level in levels)]
    yield table(tr("Bias and agreement (r), by how far the raters agree."), columns, rows)


def _transparency(rating: Rating, index: int) -> Iterator[Block]:
    rows = [each for each in rating.transparency if each.agreement is not None]
    if len(rows) < 2:
        return
    if (r := rating.transparency_r) is None:
        correlation = tr("There are too few emotions for a correlation.")
    else:
        correlation = trn(
            "Their rank correlation is {r}, over {count:,} emotion.",
            "Their rank correlation is {r}, over {count:,} emotions.",
            len(rows),
            r=terms.number(r),
        )
    caption = sentences(
        tr(
            "Lexical transparency against agreement. Points that rise to the right mean that the "
            "model does best where a word gives the emotion away."
        ),
        correlation,
    )
    yield Chart(f"transparency-{index}", caption, partial(charts.transparency, rows=rows))


def _telltales(rating: Rating) -> Iterator[Block]:
    """They belong to the corpus, whoever answered."""
    rows = [
        entries(
            each.emotion,
            terms.percent(each.word_coverage),
            terms.number(each.similarity),
            ", ".join(each.words[:5]),
        )
        for each in sorted(rating.transparency, key=lambda each: -each.transparency)
    ]
    if not rows:
        return
    coverage = tr(
        "Word coverage is the share of its texts that hold a word which, in the other half of the "
        "corpus, mostly goes with it."
    )
    if rating.trained:
        similarity = tr(
            "Similarity is how much nearer the emotion's name lies to its texts than to the "
            "others, in {embedder}.",
            embedder=rating.trained.embedder,
        )
    else:
        similarity = tr("Embedding similarity comes with the trained ruler.")
    yield Heading(tr("{corpus}: lexical transparency", corpus=rating.corpus.name))
    yield table(
        tr("How far each emotion's texts carry tell-tale words."),
        [tr("Emotion"), tr("Word coverage"), tr("Similarity"), tr("Commonest tell-tale words")],
        rows,
        sentences(coverage, similarity),
        stretch=(3,),
    )
