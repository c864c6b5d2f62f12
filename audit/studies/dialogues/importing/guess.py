"""Guessing the mapping of a table of turns."""

from audit.i18n import marked, tr
from audit.studies.dialogues.importing.mapping import DialogueMapping
from audit.tabular.spelling import number_in, words_of
from audit.tabular.tables import DataTable
from audit.words import alternatives

_DIALOGUE = (
    "dialogue dialog conversation conv chat session thread ticket dialogo conversacion conversa"
)
_SPEAKER = "speaker role author sender from who hablante falante autor rol"
_TEXT = "text utterance message sentence content line turn texto mensaje mensagem frase fala"
_EMOTION = "emotion emotions feeling emocion emocao"
_LABEL = "label sentiment etiqueta rotulo sentimiento sentimento"
_ACT = "act acto ato intent"
_ORDER = "order position turn utterance message seq sequence orden ordem turno"

_RIVALS = {
    "dialogue": marked("the dialogue could be {columns}"),
    "speaker": marked("the speaker could be {columns}"),
    "text": marked("the text could be {columns}"),
    "emotion": marked("the emotion could be {columns}"),
    "act": marked("the act could be {columns}"),
    "order": marked("the turn's number could be {columns}"),
}
_LACKING = {
    "dialogue": marked("no column is named as the dialogue"),
    "speaker": marked("no column is named as the speaker"),
    "text": marked("no column is named as the text"),
    "emotion": marked("no column is named as the emotion, and a forecast needs turns labelled so"),
}


def guess(table: DataTable) -> tuple[DialogueMapping, list[str]]:
    """The mapping, and the doubts for which it should be checked. Each is a whole clause."""
    free = [column for column in table.columns if table.shown(column)]
    numeric = {c for c in free if all(number_in(value) is not None for value in table.shown(c))}
    fields, doubts = {}, []

    def take(role: str, *vocabularies: str, among: list[str]) -> None:
        named = (_named(words, [c for c in among if c in free]) for words in vocabularies)
        if columns := next(filter(None, named), []):
            fields[role] = columns[0]
            free.remove(columns[0])
        if len(columns) > 1:
            doubts.append(tr(_RIVALS[role], columns=alternatives(columns)))
        if not columns and role in _LACKING:
            doubts.append(tr(_LACKING[role]))

    worded = [column for column in free if column not in numeric]
    take("act", _ACT, among=table.columns)
    take("emotion", _EMOTION, _LABEL, among=table.columns)
    take("speaker", _SPEAKER, among=table.columns)
    take("order", _ORDER, among=[column for column in free if column in numeric])
    take("text", _TEXT, among=[c for c in worded if "id" not in words_of(c).split()])
    take("dialogue", _DIALOGUE, "id", among=table.columns)
    return DialogueMapping.model_validate(fields), doubts


def _named(words: str, columns: list[str]) -> list[str]:
    """A column that is called just so goes before those that only hold the word."""
    known = set(words.split())
    exact = [column for column in columns if words_of(column).removesuffix(" id") in known]
    return exact or [column for column in columns if known & set(words_of(column).split())]
