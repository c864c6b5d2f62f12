"""The words by which a column says what it holds, in the prompt languages."""

from audit.tabular.spelling import words_of
from audit.tabular.tables import DataTable

COUNTRY_WORDS = "country nation nationality pais 国 国籍"
GROUP_WORDS = f"{COUNTRY_WORDS} culture group sample cultura grupo 文化"
PERSON_WORDS = (
    "id pid participant person respondent subject responseid participante persona pessoa sujeto "
    "回答者 参加者"
)
ANSWER_WORDS = "answer rating response value score respuesta valor resposta nota 回答 評定 評価"


def columns_named(table: DataTable, words: str) -> list[str]:
    """Those whose name or label has one of the words."""
    wanted = set(words.split())
    return [
        column
        for column in table.columns
        if wanted & set(words_of(f"{column} {table.labels.get(column, '')}").split())
    ]
