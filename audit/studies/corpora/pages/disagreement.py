"""Does a model capture how a corpus's raters agree and disagree?"""

from collections.abc import Iterator
from functools import partial

from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.scope import Scope, emotion_link, interval_entry, table
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.analysis.scores import Score
from audit.studies.corpora.charts import raters as charts
from audit.studies.corpora.pages.facts import questions_of
from audit.studies.corpora.pages.summary import has_scores, hugging
from audit.words import counted

NO_ANSWERS = Text("There are too few valid answers to show yet.")

_MEASURES = {
    "jensen_shannon": "Divergence",
    "wasserstein": "Distance",
    "majority": "Majority",
    "entropy_r": "Entropy r",
}


def disagreement(scope: Scope) -> Iterator[Block]:
    yield Text(
        "Each text's answers are set against its raters'. Intervals are 95%, from resampling "
        "texts. A reply that cannot be read is left out, and never counts as neutral.",
        "note",
    )
    for key, corpus in scope.study.corpora.items():
        yield Text(
            f"{key}: {counted(len(corpus.texts), 'text')} of {corpus.size:,}. Raters: "
            f"{corpus.source}. {questions_of(corpus)}"
        )
        yield from (Text(note, "warning") for note in corpus.cautions)
        yield from _conditions(scope, key)
    for index, rating in enumerate(scope.ratings(), 1):
        yield Heading(scope.rating_name(rating))
        if not has_scores(rating):
            yield NO_ANSWERS
            continue
        yield from (Text(sentence, "warning") for sentence in hugging(rating))
        yield from _overall(scope, rating, index)
        yield from _by_emotion(rating, index)
        yield from _transparency(rating, index)
    for rating in {each.corpus.name: each for each in scope.ratings()}.values():
        yield from _telltales(rating)


def _measures(rating: Rating, score: Score) -> list[Entry]:
    names = [name for name in _MEASURES if name != "wasserstein" or rating.corpus.scale]
    return [interval_entry(getattr(score, name)) for name in names]


def _columns(rating: Rating) -> list[str]:
    return [name for name in _MEASURES.values() if name != "Distance" or rating.corpus.scale]


def _conditions(scope: Scope, key: str) -> Iterator[Block]:
    ratings = [
        each
        for each in scope.data.corpus_ratings
        if each.condition.instrument == key
        and each.condition.model in scope.models
        and each.persona in scope.personas
        and has_scores(each)
    ]
    rows = [
        entries(
            Entry(
                scope.rating_name(each).removeprefix(f"{key}: "),
                scope.condition_name(each.condition),
                marks=terms.marks(each.caveats),
            ),
            *_measures(each, each.scores["model", "all"]),
            terms.percent(each.coverage),
        )
        for each in ratings
    ]
    if len(rows) > 1:
        columns = ["Answerer", *_columns(ratings[0]), "Coverage"]
        yield table(f"{key}: every model, persona and condition.", columns, rows)


def _overall(scope: Scope, rating: Rating, index: int) -> Iterator[Block]:
    caption = f"The model and the rulers, by how far the raters agree. {scope.setting}"
    yield Chart(f"divergence-{index}", caption, partial(charts.divergence, rating=rating))
    marks = terms.marks(rating.caveats)
    shown = [("model", level) for level in terms.LEVELS] + [(n, "all") for n in terms.ANSWERERS]
    rows = [
        entries(
            Entry(terms.ANSWERERS[score.answerer], marks=marks * (score.answerer == "model")),
            terms.LEVELS[score.level],
            f"{score.items:,}",
            *_measures(rating, score),
        )
        for each in dict.fromkeys(shown)
        if (score := rating.scores.get(each))
    ]
    notes = [
        f"Coverage is {terms.percent(rating.coverage)}. The prior is the raters' average answer "
        "to other texts. A held-out rater is one answer against one rater fewer, which "
        "handicaps it here; Decision compares like with like."
    ]
    if trained := rating.trained:
        notes.append(
            f"The trained ruler is a soft-label head on a frozen {trained.encoder}, fitted to "
            f"{counted(trained.trained_on, 'text')}, and scored only on others."
        )
    else:
        notes.append(
            "No ruler was trained in the domain. Ask for one in the plan, and run it into this "
            "file: no model is asked again."
        )
    columns = ["Answerer", "Raters agree", "Items", *_columns(rating)]
    yield table("The model by level of agreement, and the rulers.", columns, rows, *notes)


def _by_emotion(rating: Rating, index: int) -> Iterator[Block]:
    if lean := rating.negative_lean:
        side = "negative" if lean.low > 0 else "positive" if lean.high < 0 else "neither way"
        yield Text(
            f"Against the raters, the model leans {side}. Its lean towards the negative is "
            f"{terms.signed(lean.estimate, 3)} ({terms.span(lean.low, lean.high, 3)})."
        )
    caption = "Bias and agreement for each emotion. Agreement is blank where a side never varies."
    yield Chart(f"emotions-{index}", caption, partial(charts.by_emotion, rating=rating))
    levels = [level for level in terms.LEVELS if ("model", level) in rating.scores]

    def entry(emotion: str, level: str) -> Entry:
        score = rating.emotions.get((emotion, level))
        if not (score and score.bias):
            return Entry(terms.UNKNOWN)
        r = terms.number(score.agreement.estimate if score.agreement else None)
        return Entry(f"{terms.signed(score.bias.estimate)}; r {r}")

    rows = [
        [Entry(emotion, link=emotion_link(rating, emotion)), *(entry(emotion, v) for v in levels)]
        for emotion in rating.corpus.emotions
    ]
    columns = ["Emotion", *(terms.LEVELS[level] for level in levels)]
    yield table("Bias and agreement (r), by how far the raters agree.", columns, rows)


def _transparency(rating: Rating, index: int) -> Iterator[Block]:
    rows = [each for each in rating.transparency if each.agreement is not None]
    if len(rows) < 2:
        return
    r = rating.transparency_r
    caption = "Lexical transparency against agreement. " + (
        "There are too few emotions for a correlation."
        if r is None
        else f"Their rank correlation is {terms.number(r)}, over {len(rows)} emotions."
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
    similarity = (
        f"Similarity is how much nearer the emotion's name lies to its texts than to the others, "
        f"in {rating.trained.embedder}."
        if rating.trained
        else "Embedding similarity comes with the trained ruler."
    )
    if rows:
        yield Heading(f"{rating.corpus.name}: lexical transparency")
        yield table(
            "How far each emotion's texts carry tell-tale words.",
            ["Emotion", "Word coverage", "Similarity", "Commonest tell-tale words"],
            rows,
            "Word coverage is the share of its texts that hold a word which, in the other half of "
            f"the corpus, mostly goes with it. {similarity}",
            stretch=(3,),
        )
