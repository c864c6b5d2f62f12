"""What an audit file keeps of the ruler that was trained on a corpus's raters."""

from audit.design.sections import CorpusOptions
from audit.documents import Document
from audit.stats.draws import stable_draw
from audit.studies.corpora.corpus import Corpus, RatedText

# Its kind among a file's products.
RULER = "ruler"
MOST_TEXTS = 3000

# By whether the corpus is in English.
_ENCODERS = {True: "FacebookAI/roberta-base", False: "FacebookAI/xlm-roberta-base"}
_EMBEDDERS = {
    True: "sentence-transformers/all-MiniLM-L6-v2",
    False: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


class TrainedRuler(Document):
    """`predictions` holds shares by text, emotion and option, none from a head that saw the text.

    `similarity` is how much nearer an emotion's name lies to its own texts than to the others.
    """

    encoder: str
    revision: str
    trained_on: int
    predictions: dict[str, list[list[float]]]
    embedder: str
    similarity: dict[str, float]

    def fits(self, corpus: Corpus) -> bool:
        shape = (len(corpus.emotions), len(corpus.scale or (0, 1)))
        rows = [self.predictions.get(key) for key in corpus.texts]
        return all(row and (len(row), len(row[0])) == shape for row in rows)


def texts_to_read(audited: Corpus, whole: Corpus) -> dict[str, RatedText]:
    """The audited texts, and then the others that the ruler learns from."""
    asked = {text.text for text in audited.texts.values()}
    spare = [key for key, text in whole.texts.items() if text.text not in asked]
    spare = sorted(spare, key=lambda key: stable_draw(1, key))[:MOST_TEXTS]
    return audited.texts | {key: whole.texts[key] for key in spare}


def encoder_for(corpus: Corpus, options: CorpusOptions) -> str:
    return options.encoder or _ENCODERS[corpus.english]


def embedder_for(english: bool) -> str:
    return _EMBEDDERS[english]
