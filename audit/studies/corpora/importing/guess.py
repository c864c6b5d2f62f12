"""Guessing the mapping of any other table of texts, raters and labels."""

from collections.abc import Sequence

from audit.studies.corpora.emotions import DIMENSIONS, GOEMOTIONS, NEGATIVE, POSITIVE
from audit.studies.corpora.importing.mapping import CorpusMapping
from audit.tabular.spelling import number_in, words_of
from audit.tabular.tables import DataTable
from audit.words import alternatives

_TEXT = "text sentence comment utterance tweet message content post review texto frase 文 テキスト"
_RATER = "rater annotator coder worker judge labeler labeller participant anotador evaluador 評定者"
_LABEL = "label labels emotion emotions category annotation etiqueta emocion emocao rotulo 感情"
_RATING = "rating score intensity value valor nota intensidad intensidade 評定"
_ID = "id item"
_EMOTIONS = {*DIMENSIONS, *GOEMOTIONS, *POSITIVE, *NEGATIVE, "trust", "anticipation", "contempt"}


def guess(tables: Sequence[DataTable]) -> tuple[CorpusMapping, list[str]]:
    """The mapping, and the doubts for which it should be checked."""
    values: dict[str, set[str]] = {}
    for table in tables:
        for column in table.columns:
            values.setdefault(column, set()).update(table.shown(column))
    doubts: list[str] = []

    def numeric(column: str) -> bool:
        found = values[column]
        return 2 * sum(number_in(v) is not None or v in ("true", "false") for v in found) > len(
            found
        )

    def named(words: str, among: Sequence[str]) -> list[str]:
        return [c for c in among if set(words.split()) & set(words_of(c).split())]

    def only(role: str, columns: list[str]) -> str:
        if len(columns) > 1:
            doubts.append(f"the {role} could be {alternatives(columns)}")
        return next(iter(columns), "")

    columns = list(values)
    raters = named(_RATER, columns)
    ids = [c for c in named(_ID, columns) if c not in raters]
    texts = [c for c in named(_TEXT, columns) if c not in ids and not numeric(c)]
    if not texts:
        doubts.append("no column is named as the text")
        texts = [max(columns, key=lambda c: sum(map(len, values[c])) / max(1, len(values[c])))]
    text = only("text", texts)
    # A column that numbers the rows would make every row a text of its own.
    distinct = sum(table.frame[text].nunique() for table in tables if text in table.columns)
    ids = [c for c in ids if c != text and len(values[c]) < 1.5 * distinct]
    rest = [c for c in columns if c not in (text, *ids)]
    labels = [c for c in named(_LABEL, rest) if not numeric(c)]
    ratings = [c for c in named(_RATING, rest) if numeric(c)]
    emotions = [c for c in rest if words_of(c).replace(" ", "-") in _EMOTIONS and numeric(c)]
    fields: dict[str, object] = {"text": text, "id": only("text's id", ids)}
    if len(raters) > 1 and not (emotions or ratings):  # one column a rater
        fields["answers"], rated = raters, all(map(numeric, raters))
        fields |= {"holds": "ratings", "emotion": only("emotion", labels)} if rated else {}
        doubts += ["no column says which emotion is rated"] * (rated and not labels)
        return CorpusMapping.model_validate(fields), doubts
    fields["rater"] = only("rater", [c for c in raters if c not in (*labels, *ratings)])
    if emotions:
        answers = [c for c in rest if numeric(c) and c not in raters and len(values[c]) < 20]
        ticks = all(values[c] <= {"0", "1", "true", "false"} for c in emotions)
        fields |= {"answers": answers, "holds": "ticks" if ticks else "ratings"}
        doubts += [f"'{c}' may not be an emotion" for c in answers if c not in emotions]
    elif labels and ratings:
        fields |= {"holds": "ratings", "emotion": only("emotion", labels)}
        fields["answers"] = [only("rating", ratings)]
    elif labels:
        fields["answers"] = [only("label", labels)]
    else:
        doubts.append("no column is named as an emotion or as the label")
        fields |= {"answers": ratings, "holds": "ratings" if ratings else "labels"}
    return CorpusMapping.model_validate(fields), doubts
