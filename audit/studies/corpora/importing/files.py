"""Files on their way to a corpus. The wizard and the command line both use this."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from audit.errors import AuditError
from audit.studies.corpora.corpus import Corpus
from audit.studies.corpora.importing.counting import count_texts
from audit.studies.corpora.importing.guess import guess
from audit.studies.corpora.importing.judgements import read_judgements
from audit.studies.corpora.importing.mapping import CorpusMapping
from audit.studies.corpora.importing.published import Published, agreed_labels, recognise
from audit.studies.corpora.importing.telltales import find_telltales, is_english
from audit.tabular.drafts import ask_for_review
from audit.tabular.limits import LABELLED
from audit.tabular.tables import DataTable, read_rows, read_table, table_of
from audit.words import counted, listed


class CorpusFiles:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = list({path.resolve(): path for path in paths}.values())
        tables = list(map(_table, self._paths))
        known = recognise(tables)
        self.doubts: list[str] = []
        if known is None:
            mapping, self.doubts = guess(tables)
            source = f"Imported from {listed(path.name for path in self._paths)}"
            known = Published(tables, mapping, source, [])
        self._known, self.mapping, self.source = known, known.mapping, known.source
        self.columns = list(dict.fromkeys(c for table in known.tables for c in table.columns))

    def certain_mapping(self) -> CorpusMapping:
        if self.doubts:
            question = f"The mapping is uncertain: {'; '.join(self.doubts[:4])}."
            raise ask_for_review(self._paths[0], self.mapping, question)
        return self.mapping

    def corpus(self, mapping: CorpusMapping, name: str, source: str | None = None) -> Corpus:
        known = self._known
        judged = read_judgements(known.tables, mapping)
        if known.agreed:  # the same text in two files is still one verdict
            rows = judged.rows.assign(rater="").drop_duplicates(["id", "emotion"])
            judged = judged._replace(rows=rows)
        every = count_texts(judged)
        texts = {key: text for key, text in every.items() if text.raters >= known.least_raters}
        notes = [*known.notes, *judged.notes]
        if lost := len(judged.texts) - len(texts):
            why = "fewer than two ratings" if known.least_raters > 1 else "no answer"
            notes.append(f"Left out: {counted(lost, 'text')} with {why}.")
        if not texts:
            raise AuditError("No text has two ratings or more; check that the files are whole.")
        if (alone := sum(text.raters == 1 for text in texts.values())) and not known.agreed:
            notes.append(f"Only one rater saw {counted(alone, 'text')}: no rater can be held out.")
        named = mapping.rater or mapping.a_column_a_rater
        corpus = Corpus(
            name=name,
            source=source or self.source,
            notes=notes,
            english=is_english(text.text for text in islice(texts.values(), 5000)),
            emotions=judged.emotions,
            scale=judged.scale,
            raters=judged.rows["rater"].nunique() if named else None,
            size=len(texts),
            texts=texts,
        )
        return corpus.model_copy(update={"telltales": find_telltales(corpus)})


def _table(path: Path) -> DataTable:
    if path.suffix.lower() in LABELLED:
        return read_table(path)
    rows = read_rows(path)
    return agreed_labels(path, rows) or table_of(path, rows)
