"""Whether a published finding holds in an audit, as a table shows it."""

from audit.i18n import marked, tr
from audit.report import terms
from audit.report.blocks import Entry
from audit.stats.replication import Outcome

NO_EVIDENCE_AGAINST = marked(
    "A different result on other models or other data is no evidence against their study."
)

# Each outcome's words, and the verdict whose sign and colour it takes.
_OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "holds": (marked("holds here"), "replicated"),
    "does-not-hold": (marked("does not hold here"), "reversed"),
    "unclear": (marked("unclear"), "inconclusive"),
    "untested": (marked("not tested"), ""),
}


def outcome_entry(outcome: Outcome) -> Entry:
    words, tone = _OUTCOMES[outcome]
    return Entry(f"{terms.VERDICTS[tone].glyph} {tr(words)}" if tone else tr(words), tone=tone)
