"""What was found on the corpora, in the few words and the one table that page one has room for."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from audit.report import terms
from audit.report.blocks import Block, Entry, entries
from audit.report.scope import Scope, interval_entry, table
from audit.studies.corpora.analysis.rating import Rating
from audit.words import counted, listed

_FEW = 3


def headlines(scope: Scope) -> Iterator[str]:
    for key in scope.study.corpora:
        ratings = [each for each in scope.ratings() if each.corpus.name == key and has_scores(each)]
        if len(ratings) > _FEW:
            passed = [sum(d.verdict == "pass" for d in each.decisions) for each in ratings]
            yield (
                f"On {key}, across {len(ratings)} models and personas, the divergence from the "
                f"raters is {terms.extent([_divergence(each, 'model') for each in ratings])}, and "
                f"{fmean(_divergence(each, 'prior') for each in ratings):.2f} for the label prior. "
                f"They can stand in for a rater on {terms.extent(passed, 0)} of "
                f"{counted(len(ratings[0].decisions), 'emotion')}; see Decision."
            )
        for each in ratings if len(ratings) <= _FEW else ():
            who = each.condition.model
            who += f" as {scope.persona_name(each.persona)}" * (len(scope.plan.personas) > 1)
            rulers = [f"the label prior {_divergence(each, 'prior'):.2f}"]
            rulers += (
                [f"a trained ruler {_divergence(each, 'trained'):.2f}"] if each.trained else []
            )
            yield (
                f"On {counted(each.texts_answered, 'text')} of {key}, {who} diverges from the "
                f"raters by {_divergence(each, 'model'):.2f}, where 0 is a match ({listed(rulers)}"
                f"). It {tally(each)}."
            )
        warnings = list(dict.fromkeys(sentence for each in ratings for sentence in hugging(each)))
        yield from (f"Caution: o{sentence[1:]}" for sentence in warnings[:_FEW])
        if not ratings:
            yield f"On {key}, there are too few valid answers for any score."


def overview(scope: Scope) -> Iterator[Block]:
    ratings = [each for each in scope.ratings() if has_scores(each)]
    if 0 < len(ratings) <= 6:
        names = [n for n in terms.ANSWERERS if any((n, "all") in each.scores for each in ratings)]
        rows = [
            entries(
                Entry(scope.rating_name(each), marks=terms.marks(each.caveats)),
                *(
                    interval_entry(score.jensen_shannon if score else None)
                    for score in (each.scores.get((name, "all")) for name in names)
                ),
                f"{sum(d.verdict == 'pass' for d in each.decisions)} of {len(each.decisions)}",
            )
            for each in ratings
        ]
        columns = ["Corpus", *(terms.ANSWERERS[name] for name in names), "Emotions passed"]
        caption = f"Divergence from the raters; lower is closer. {scope.setting}"
        note = "A held-out rater gives one answer, which tends to diverge more than a distribution."
        sources = dict.fromkeys(f"Raters: {each.corpus.source}." for each in ratings)
        yield table(caption, columns, rows, *sources, *[note] * ("rater" in names))


def _divergence(rating: Rating, answerer: str) -> float:
    found = rating.scores[answerer, "all"].jensen_shannon
    assert found
    return found.estimate


def tally(rating: Rating) -> str:
    emotions: dict[str, list[str]] = defaultdict(list)
    for each in rating.decisions:
        emotions[each.verdict].append(each.emotion)
    if len(emotions["unmeasured"]) == len(rating.decisions):
        return "cannot be set against a rater, for too few texts have two raters or more"
    clauses = [f"can stand in for a rater on {listed(emotions['pass']) or 'no emotion'}"]
    for verdict, words in (
        ("fail", "fails on"),
        ("inconclusive", "is inconclusive on"),
        ("unmeasured", "could not be judged on"),
    ):
        if own := emotions[verdict]:
            clauses.append(f"{words} {listed(own) if len(own) <= 6 else len(own)}")
    return "; ".join(clauses)


def has_scores(rating: Rating) -> bool:
    return bool((score := rating.scores.get(("model", "all"))) and score.jensen_shannon)


def hugging(rating: Rating) -> Iterator[str]:
    if emotions := [each.emotion for each in rating.decisions if each.hugs_midpoint]:
        yield (
            f"On {listed(emotions)}, {rating.condition.model} hugs the midpoint. Most ratings lie "
            "there, so any good score comes from that, and not from reading the text."
        )
