"""A corpus: an instrument whose items are texts, together with what its raters said of them."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, Literal, Self, get_args

from pydantic import Field, NonNegativeInt, ValidationError, model_validator

from audit.documents import Document, Id, Sentence, read_bytes
from audit.errors import AuditError
from audit.i18n import marked, tr
from audit.library import JsonLibrary, names_in
from audit.prompts.library import INSTRUMENTS
from audit.prompts.wording import Perspective
from audit.stats.draws import stable_draw

# Format 2 keeps a note as its id and values.
FORMAT: Final = 2
# The question, and the task, of a corpus whose raters chose all the labels that apply.
LABELS = "labels"
RATING = "rating"
# The model-written texts for emotion directions. They have no raters, so they are no instrument.
SCENES = "scenes"

Level = Literal["unanimous", "majority", "split", "one-rater"]
LEVELS: tuple[Level, ...] = get_args(Level)


class RatedText(Document):
    """`counts` holds, for each question, the raters behind each option or label.

    Counts cannot tell which labels went together, so `held_out` keeps what needs that: one rater's
    mean divergence from the others, and how often they name the others' commonest label.
    """

    text: str
    raters: int = Field(ge=1)
    counts: dict[str, list[NonNegativeInt]] = Field(min_length=1)
    held_out: tuple[float, float] | None = None

    def level(self, question: str) -> Level:
        counts = self.counts[question]
        raters = self.raters if question == LABELS else sum(counts)
        if raters < 2:
            return "one-rater"
        if max(counts) == raters:
            return "unanimous"
        return "majority" if 2 * max(counts) > raters else "split"


class Telltales(Document):
    """Words that give an emotion away, and the share of its texts that hold one."""

    words: list[str]
    coverage: float


def _implied_cautions(fields: dict[str, Any]) -> list[str]:
    """For a file of format 1 that has no `cautions`. Its notes are in English."""
    return [note for note in fields.get("notes", []) if not note.startswith("Left out")]


class Corpus(Document):
    """`scale` is None for labels. `size` counts the whole corpus, of which `texts` may be part.

    `cautions` are those of the `notes` that must be shown beside any result.
    """

    format: Literal[1, 2] = FORMAT
    name: Id
    source: str
    notes: list[Sentence] = Field(default_factory=list)
    cautions: list[Sentence] = Field(default_factory=_implied_cautions)
    english: bool
    emotions: list[str] = Field(min_length=1)
    scale: list[int] | None
    perspective: Perspective = "reader"
    raters: int | None
    size: int
    telltales: dict[str, Telltales] = Field(default_factory=dict)
    texts: dict[str, RatedText] = Field(min_length=1)

    @model_validator(mode="after")
    def _counts_fit_questions(self) -> Self:
        width, questions = len(self.scale or self.emotions), set(self.questions)
        for key, text in self.texts.items():
            for question, counts in text.counts.items():
                if question not in questions or len(counts) != width or not any(counts):
                    raise ValueError(tr("the counts of {text} are damaged", text=key))
        return self

    @property
    def task(self) -> str:
        return RATING if self.scale else LABELS

    @property
    def questions(self) -> list[str]:
        return self.emotions if self.scale else [LABELS]

    def subset(self, size: int | None, seed: int) -> "Corpus":
        """A stratified sample of `size` texts, in which each level of agreement keeps its share.

        A larger subset holds every smaller one.
        """
        if size is None or size >= len(self.texts):
            return self
        strata = defaultdict(list)
        for key in sorted(self.texts, key=lambda key: stable_draw(seed, key)):
            text = self.texts[key]
            strata[max(map(text.level, text.counts), key=LEVELS.index)].append(key)
        places = sorted(
            ((rank + 0.5) / len(keys), key)
            for keys in strata.values()
            for rank, key in enumerate(keys)
        )
        return self.model_copy(update={"texts": {key: self.texts[key] for _, key in places[:size]}})


class _Corpora(JsonLibrary[Corpus]):
    """A corpus can hold millions of counts, so it is parsed in one pass, and only once."""

    def _read(self, path: Path) -> Corpus:
        stamp = path.stat()
        try:
            return _parsed(path, stamp.st_mtime_ns, stamp.st_size)
        except ValidationError:
            return super()._read(path)  # which tells a newer format from damage


@lru_cache(maxsize=2)
def _parsed(path: Path, *_stamp: int) -> Corpus:
    return Corpus.model_validate_json(read_bytes(path)).model_copy(update={"name": path.stem})


def _check_unclaimed(name: str) -> None:
    """A corpus is both an instrument and a baseline, so it shares its name with neither."""
    if INSTRUMENTS.find(name) or name in (SCENES, *names_in("baselines")):
        raise AuditError(
            tr("The name '{name}' is taken by something else; choose another.", name=name)
        )


CORPORA = _Corpora(
    kind=Corpus,
    folder="corpora",
    newest_format=FORMAT,
    unknown=marked(
        "There is no corpus '{name}'; import it with 'emotion-audit corpus import', or {fix}"
    ),
    none_yet=marked("There is no corpus '{name}'; import it with 'emotion-audit corpus import'."),
    exists=marked("A corpus '{name}' exists; choose another name, or replace it."),
    replace_question=marked("Replace the corpus '{name}'?"),
    check_unclaimed=_check_unclaimed,
)
