"""What readers call the predictors, and the terms of the dialogues' pages."""

from audit.i18n import marked, tr
from audit.report.glossary import Term
from audit.studies.dialogues import records

_PREDICTORS = {
    records.PRIOR: marked("The prior"),
    records.SPEAKER: marked("Who speaks"),
    records.BASE_RATES: marked("Who speaks, and when"),
    records.TRANSITIONS: marked("The last turn's label"),
    records.OWN_TRANSITIONS: marked("The speaker's last label"),
    records.WITHOUT_REPLY: marked("The text, less the reply"),
    records.TEXT: marked("The text"),
    records.WITH_LABELS: marked("The text and past labels"),
    records.NO_EMOTION: marked("No emotion"),
    records.SHUFFLED: marked("Shuffled emotion"),
    records.PREDICTED: marked("Predicted from the text"),
    records.PREDICTED_WITH_LABELS: marked("Predicted with past labels"),
    records.TRUE: marked("True emotion"),
}


def predictor_name(key: str) -> str:
    return tr(_PREDICTORS[key])


LOG_LOSS = Term(
    marked("Log-loss"),
    marked("How surprised a forecast is by what came, on average. Lower is better; 0 is perfect."),
)
AUROC = Term(
    marked("AUROC"),
    marked("How often a negative turn was thought likelier to be so than another. Chance is 0.5."),
)
TERMS = (
    LOG_LOSS,
    Term(
        marked("Prior"),
        marked("A forecast that reads nothing, and gives each emotion its share of all turns."),
    ),
    Term(
        marked("Base rates"),
        marked("The best forecast that reads no text: by who speaks, and when."),
    ),
    Term(marked("Past labels"), marked("The emotions that the earlier turns were labelled with.")),
    AUROC,
    Term(
        marked("Shuffled emotion"),
        marked("The forecast for some other turn. It shows what chance gives."),
    ),
)
