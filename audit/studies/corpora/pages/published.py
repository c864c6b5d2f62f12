"""The findings of Inoshita et al., each beside this audit's figure."""

from collections.abc import Callable, Iterator

from audit.i18n import marked, tr
from audit.report import terms
from audit.report.blocks import Block, Entry, entries
from audit.report.scope import FEW_MODELS, interval_entry, table
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.pages.summary import has_scores
from audit.studies.corpora.scope import CorpusScope


def _disagreement(rating: Rating) -> Entry:
    return interval_entry(rating.scores["model", "all"].entropy_r)


def _trained(rating: Rating) -> Entry:
    model, trained = (rating.scores.get((name, "all")) for name in ("model", "trained"))
    ours, theirs = (score.jensen_shannon if score else None for score in (model, trained))
    share = theirs.estimate / ours.estimate if ours and theirs and ours.estimate > 0 else None
    return Entry(terms.percent(share))


def _calibration(rating: Rating) -> Entry:
    return Entry(terms.percent(best.reduction if (best := rating.best_calibration) else None))


# A finding, the figure that tests it here, and that figure for one model.
_FINDINGS: tuple[tuple[str, str, Callable[[Rating], Entry]], ...] = (
    (
        marked("Models miss where raters disagree."),
        marked("The correlation of the model's doubt with the raters' disagreement; 0 is none."),
        _disagreement,
    ),
    (
        marked("A trained classifier diverges from the raters about half as much."),
        marked("The trained classifier's divergence, as a share of the model's."),
        _trained,
    ),
    (
        marked("Emotions with tell-tale words are read best."),
        marked("The correlation of tell-tale words with agreement, over the emotions."),
        lambda rating: Entry(terms.number(rating.transparency_r)),
    ),
    (
        marked("Three of four models overrate negative emotions."),
        marked("The model's lean towards negative emotions; above 0 overrates them."),
        lambda rating: interval_entry(rating.negative_lean),
    ),
    (
        marked("Calibration removes up to 14% of the divergence."),
        marked("The share of the divergence that the best calibration removes."),
        _calibration,
    ),
)


def _ratings(scope: CorpusScope) -> list[Rating]:
    return [rating for rating in scope.ratings() if has_scores(rating)]


def has_room(scope: CorpusScope) -> bool:
    return 0 < len(_ratings(scope)) <= FEW_MODELS


def beside_the_paper(scope: CorpusScope) -> Iterator[Block]:
    ratings = _ratings(scope)
    yield table(
        tr(
            "What Inoshita et al. found on other models, beside this audit's figures and their 95% "
            "intervals."
        ),
        [tr("They found"), tr("The figure here"), *map(scope.rating_name, ratings)],
        [entries(tr(found), tr(figure), *map(of, ratings)) for found, figure, of in _FINDINGS],
        tr(
            "A dash means that this audit could not measure the figure. A different result on "
            "other models or texts is no evidence against their study."
        ),
        stretch=(0, 1),
    )
