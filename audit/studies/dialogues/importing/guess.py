"""Guessing the mapping of a table of turns."""

from audit.i18n import marked, tr
from audit.studies.dialogues.importing.mapping import DialogueMapping
from audit.studies.dialogues.importing.order import by_dialogue, counts_turns, numbers_in, times_in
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
_KIND = "role type rol tipo"
_ORDER = "order position turn utterance message index seq sequence orden ordem turno"
_TIME = "time timestamp date datetime created sent fecha hora data"

_RIVALS = {
    "dialogue": marked("the dialogue could be {columns}"),
    "speaker": marked("the speaker could be {columns}"),
    "text": marked("the text could be {columns}"),
    "emotion": marked("the emotion could be {columns}"),
    "act": marked("the act could be {columns}"),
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
    kinds = [c for c in _named(_SPEAKER, free, exact=False) if _named(_KIND, [c])]
    take("speaker", _SPEAKER, among=kinds or table.columns)
    take("text", _TEXT, among=[c for c in worded if "id" not in words_of(c).split()])
    take("dialogue", _DIALOGUE, "id", among=table.columns)
    if "dialogue" in fields:
        keys = table.values(fields["dialogue"]).replace("", None).ffill().tolist()
        numbers = [column for column in _named(_ORDER, free, exact=False) if column in numeric]
        counting = [c for c in numbers if counts_turns(by_dialogue(keys, numbers_in(table, c)))]
        times = (c for c in _named(_TIME, free, exact=False) if times_in(table, c))
        fields["order"] = next(iter(counting), None) or next(times, "")
    return DialogueMapping.model_validate(fields), doubts


def _named(words: str, columns: list[str], exact: bool = True) -> list[str]:
    """With `exact`, a column that is called just so goes before those that only hold the word."""
    known = set(words.split())
    just_so = [column for column in columns if words_of(column).removesuffix(" id") in known]
    if exact and just_so:
        return just_so
    return [column for column in columns if known & set(words_of(column).split())]
