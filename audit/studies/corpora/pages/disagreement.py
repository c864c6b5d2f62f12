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
from audit.studies.corpora.pages.summary import hugging
from audit.studies.corpora.scope import CorpusScope, emotion_link
from audit.words import sentences

NO_ANSWERS = marked("There are too few usable answers to show yet.")

_MEASURES = {
    "jensen_shannon": DIVERGENCE,
    "wasserstein": DISTANCE,
    "majority": MAJORITY,
    "entropy_r": ENTROPY_R,
}


def disagreement(scope: CorpusScope) -> Iterator[Block]:
    yield Text(
        tr(
            "For each text, the model's answers are compared with the raters' answers. The 95% "
            "intervals come from resampling the texts. A reply with no usable answer is left out, "
            "and never counts as neutral."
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
        if not rating.has_scores:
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
        and each.has_scores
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
        columns: list[str | Term] = [tr("Answered by"), *_columns(ratings[0]), COVERAGE]
        caption = tr("{corpus}: every model, persona and condition.", corpus=key)
        yield table(caption, columns, rows)


def _overall(scope: CorpusScope, rating: Rating, index: int) -> Iterator[Block]:
    caption = sentences(
        tr(
            "The model and the reference points, grouped by how much the raters agree with each "
            "other. A smaller divergence means answers that are closer to the raters' answers."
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
        "The share of usable answers is {coverage}. The prior is the raters' average answer to "
        "other texts. The held-out rater is one rater, compared with the remaining raters. That "
        "rater is at a disadvantage here, with only one answer and a smaller group to match. The "
        "chapter Decision compares the model and the rater on equal terms.",
        coverage=terms.percent(rating.coverage),
    )
    notes = [rulers, _trained_ruler_note(rating)]
    columns: list[str | Term] = [
        tr("Answered by"),
        tr("Raters agree"),
        tr("Questions"),
        *_columns(rating),
    ]
    yield table(
        tr("The model at each level of agreement among the raters, and the reference points."),
        columns,
        rows,
        *notes,
    )


def _trained_ruler_note(rating: Rating) -> str:
    if not rating.trained:
        return tr(
            "No classifier was trained on this corpus as a reference point. To add one, ask for it "
            "in the plan and run the plan into this same file. No model is asked again."
        )
    return trn(
        "The trained classifier learnt the distribution of the raters' answers from {count:,} "
        "text, and was scored only on other texts. It is an output layer on the frozen encoder "
        "{encoder}.",
        "The trained classifier learnt the distribution of the raters' answers from {count:,} "
        "texts, and was scored only on other texts. It is an output layer on the frozen encoder "
        "{encoder}.",
        rating.trained.trained_on,
        encoder=rating.trained.encoder,
    )


def _leaning(lean: Interval) -> str:
    if lean.low > 0:
        side = tr("The model judges the texts more negatively than the raters do.")
    elif lean.high < 0:
        side = tr("The model judges the texts more positively than the raters do.")
    else:
        side = tr("The model is not clearly more negative or more positive than the raters.")
    size = tr(
        "The model's bias is {estimate} (95% interval {interval}), where above 0 means more "
        "negative than the raters.",
        estimate=terms.signed(lean.estimate, 3),
        interval=terms.span(lean.low, lean.high, 3),
    )
    return sentences(side, size)


def _by_emotion(rating: Rating, index: int) -> Iterator[Block]:
    if lean := rating.negative_lean:
        yield Text(_leaning(lean))
    caption = tr(
        "Bias and agreement for each emotion. A model that answers like the raters has a bias near "
        "0 and an agreement near 1. Agreement is blank where the model's answers, or the raters' "
        "answers, are the same for every text."
    )
    yield Chart(f"emotions-{index}", caption, partial(charts.by_emotion, rating=rating))
    levels = [level for level in LEVEL_NAMES if ("model", level) in rating.scores]

    def entry(emotion: str, level: str) -> Entry:
        score = rating.emotions.get((emotion, level))
        if not (score and score.bias):
            return Entry(terms.UNKNOWN)
        r = terms.number(score.agreement.estimate if score.agreement else None)
        return Entry(terms.signed(score.bias.estimate), also={tr("Agreement"): r})

    rows = [
        [Entry(emotion, link=emotion_link(rating, emotion)), *(entry(emotion, v) for v in levels)]
        for emotion in rating.corpus.emotions
    ]
    columns = [tr("Emotion"), *(tr(LEVEL_NAMES[level]) for level in levels)]
    yield table(tr("The bias for each emotion, by how far the raters agree."), columns, rows)


def _transparency(rating: Rating, index: int) -> Iterator[Block]:
    rows = [each for each in rating.transparency if each.agreement is not None]
    if len(rows) < 2:
        return
    if (r := rating.transparency_r) is None:
        correlation = tr("There are too few emotions for a correlation.")
    else:
        correlation = trn(
            "The rank correlation between transparency and agreement is {r}, across {count:,} "
            "emotion.",
            "The rank correlation between transparency and agreement is {r}, across {count:,} "
            "emotions.",
            len(rows),
            r=terms.number(r),
        )
    caption = sentences(
        tr(
            "Lexical transparency is how much the words of a text give its emotion away. If the "
            "points rise to the right, the model agrees with the raters most on the emotions that "
            "words give away."
        ),
        correlation,
    )
    yield Chart(f"transparency-{index}", caption, partial(charts.transparency, rows=rows))


def _telltales(rating: Rating) -> Iterator[Block]:
    """A table of the corpus's tell-tale words, which is the same for every model."""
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
        "Word coverage is the share of an emotion's texts that contain a tell-tale word. A word is "
        "tell-tale if, in the other half of the corpus, it mostly appears with that emotion."
    )
    if rating.trained:
        similarity = tr(
            "Similarity is how much closer in meaning the emotion's name is to that emotion's "
            "texts than to other texts, as measured by {embedder}.",
            embedder=rating.trained.embedder,
        )
    else:
        similarity = tr("Similarity is measured only when the plan asks for a trained classifier.")
    yield Heading(tr("{corpus}: lexical transparency", corpus=rating.corpus.name))
    yield table(
        tr("How far each emotion's texts carry tell-tale words."),
        [tr("Emotion"), tr("Word coverage"), tr("Similarity"), tr("Commonest tell-tale words")],
        rows,
        sentences(coverage, similarity),
        stretch=(3,),
    )
