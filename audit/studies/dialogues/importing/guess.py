"""Guessing the mapping of a table of turns, and which of its emotions count as negative."""

from audit.errors import AuditError, suggest
from audit.i18n import marked, tr
from audit.studies.corpora import GOEMOTIONS, NEGATIVE, POSITIVE
from audit.studies.dialogues.importing.mapping import DialogueMapping
from audit.studies.dialogues.importing.order import (
    by_dialogue,
    counts_turns,
    numbers_in,
    readings_of_times,
)
from audit.tabular.questions import (
    Ambiguous,
    Choice,
    Proposal,
    Question,
    question,
    quoted,
    which_column,
)
from audit.tabular.spelling import folded, number_in, words_of
from audit.tabular.tables import DataTable

_DIALOGUE = (
    "dialogue dialog conversation conv chat session thread ticket dialogo conversacion conversa "
    "scene escena cena"
)
_SPEAKER = "speaker role author sender from who hablante falante autor rol"
_TEXT = "text utterance message sentence content line turn texto mensaje mensagem frase fala"
_EMOTION = "emotion emotions feeling emocion emocao"
_LABEL = "label sentiment etiqueta rotulo sentimiento sentimento"
_ACT = "act acto ato intent"
_KIND = "role type rol tipo"
_ORDER = "order position turn utterance message index seq sequence orden ordem turno"
_TIME = "time timestamp date datetime created sent fecha hora data"

_WHICH = {
    "dialogue": marked("Which column says which dialogue a turn belongs to?"),
    "speaker": marked("Which column names the speaker?"),
    "text": marked("Which column holds the turns' text?"),
    "emotion": marked(
        "Which column holds the turns' emotions? The forecaster learns from these labels."
    ),
    "act": marked("Which column holds the turns' speech acts, such as asking or informing?"),
}
_NEGATIVE = {
    *NEGATIVE,
    *("anxiety", "contempt", "anxious", "annoyed", "frustrated", "disappointed", "disgusted"),
    *("afraid", "scared", "fearful", "ira", "enojo", "enfado", "raiva", "tristeza", "miedo"),
    *("medo", "asco", "nojo", "frustracion", "frustracao", "decepcion", "decepcao", "ansiedad"),
    *("ansiedade", "negativo", "negativa", "upset", "worried", "unhappy", "furious", "irritated"),
    *("very negative", "muy negativo", "muito negativo", "triste", "enojado", "enfadado"),
    *("molesto", "frustrado", "irritado", "bravo", "decepcionado", "preocupado", "ansioso"),
    *("mad", "ashamed", "guilty", "embarrassed", "culpa", "verguenza", "vergonha"),
}
_NOT_NEGATIVE = {
    *POSITIVE,
    *(label for label in GOEMOTIONS if label not in NEGATIVE),
    *("empathy", "joyful", "excited", "grateful", "proud", "peaceful", "calm", "surprised"),
    *("curious", "confused", "satisfied", "satisfaction", "trust", "none", "no emotion", "other"),
    *("very positive", "positivo", "positiva", "muy positivo", "muito positivo", "neutro"),
    *("neutra", "alegria", "felicidad", "felicidade", "feliz", "alegre", "contento", "amor"),
    *("sorpresa", "surpresa", "gratitud", "gratidao", "orgullo", "orgulho", "alivio", "empatia"),
}


def guess(table: DataTable) -> Proposal[DialogueMapping]:
    free = [column for column in table.columns if table.shown(column)]
    numeric = {c for c in free if all(number_in(value) is not None for value in table.shown(c))}
    fields: dict[str, str] = {}
    unsure: dict[str, list[str]] = {}

    def take(role: str, *vocabularies: str, among: list[str]) -> None:
        named = (_named(words, [c for c in among if c in free]) for words in vocabularies)
        if columns := next(filter(None, named), []):
            fields[role] = columns[0]
            free.remove(columns[0])
        if len(columns) > 1 or not (columns or role == "act"):
            unsure[role] = columns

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
        times = (c for c in _named(_TIME, free, exact=False) if readings_of_times(table, c))
        fields["order"] = next(iter(counting), None) or next(times, "")
    free = [column for column in free if column != fields.get("order")]
    questions = [_which(role, rivals, free) for role, rivals in unsure.items()]
    return Proposal(DialogueMapping.model_validate(fields), questions)


def _which(role: str, rivals: list[str], free: list[str]) -> Question:
    """Ask which column has this role. If no name fits it, the first choice is no column."""
    asked = which_column(tr(_WHICH[role]), rivals or free, lambda column: {role: column})
    if rivals:
        return asked
    none = tr("None, since two people speak in turn") if role == "speaker" else tr("None of these")
    return asked._replace(choices=(Choice(none, {role: ""}), *asked.choices))


def _named(words: str, columns: list[str], exact: bool = True) -> list[str]:
    """The columns named with one of the words. With `exact`, whole-name matches are preferred."""
    known = set(words.split())
    just_so = [column for column in columns if words_of(column).removesuffix(" id") in known]
    if exact and just_so:
        return just_so
    return [column for column in columns if known & set(words_of(column).split())]


def negative_among(emotions: list[str], mapping: DialogueMapping) -> list[str]:
    """The emotions that count as negative; none if all do, since their share then says nothing."""
    for name in mapping.negative or ():
        if folded(name) not in map(folded, emotions):
            fix = suggest(name, emotions)
            raise AuditError(tr("No turn has the emotion '{name}'; {fix}", name=name, fix=fix))
    if mapping.negative is None:
        signs = dict.fromkeys(_NOT_NEGATIVE, False) | dict.fromkeys(_NEGATIVE, True)
    else:
        signs = dict.fromkeys(map(folded, emotions), False)
        signs |= dict.fromkeys(map(folded, mapping.negative), True)
    signs |= {folded(name): is_negative for name, is_negative in mapping.is_negative.items()}
    if unknown := [emotion for emotion in emotions if folded(emotion) not in signs]:
        raise Ambiguous(*map(_about_sign, unknown))
    negative = [emotion for emotion in emotions if signs[folded(emotion)]]
    return negative if len(negative) < len(emotions) else []


def _about_sign(emotion: str) -> Question:
    text = tr(
        "Is the label {label} a negative emotion, as anger and sadness are?", label=quoted(emotion)
    )
    choices = {
        tr("No, it is not negative"): {"is_negative": {emotion: False}},
        tr("Yes, it is negative"): {"is_negative": {emotion: True}},
    }
    return question(text, choices)
