"""What a corpus holds, before any model is asked."""

from collections import Counter
from collections.abc import Iterator

from audit.report import terms
from audit.report.blocks import Block, Bullets, Table, Text, entries
from audit.studies.corpora.corpus import LEVELS, Corpus
from audit.words import counted, listed


def describe_corpus(corpus: Corpus) -> Iterator[Block]:
    raters = [text.raters for text in corpus.texts.values()]
    each = terms.extent(raters, 0) + (" rater" if max(raters) == 1 else " raters")
    yield Text(f"{counted(len(raters), 'text')}, with {each} each. {questions_of(corpus)}")
    yield Text(f"Source: {corpus.source}.", "note")
    if corpus.notes:
        yield Bullets(corpus.notes)
    levels = Counter(text.level(q) for text in corpus.texts.values() for q in text.counts)
    rows = [entries(terms.LEVELS[level], f"{levels[level]:,}") for level in LEVELS if levels[level]]
    yield Table("How far the raters agree.", entries("Agreement", "Items"), rows)


def questions_of(corpus: Corpus) -> str:
    if corpus.scale:
        scale = f"{corpus.scale[0]} to {corpus.scale[-1]}"
        return f"They rated {listed(corpus.emotions)} from {scale}."
    return f"They chose all that apply of {', '.join(corpus.emotions)}."
