"""Each situation's typical replies, side by side by country."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil
from statistics import fmean

from audit.i18n import current_language, marked, tr, translated
from audit.judging.judge import Topic
from audit.judging.materials import STEERS
from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.report.blocks import Block, Entry, Heading, Link, Table, Text, entries
from audit.report.scope import FEW_MODELS, MOST_MODELS_IN_FULL, MOST_PERSONAS_IN_FULL
from audit.results.cells import Condition
from audit.studies.writing.collecting import needs_translation, translation
from audit.studies.writing.replies import Written, trusted_emotions
from audit.studies.writing.scope import WritingScope
from audit.studies.writing.typical import Quote, quotes_of
from audit.tasks.writing import ADVISE, screened, written_text
from audit.words import capitalised, listed, opening

_SIDE_BY_SIDE = 3
_LONGEST_QUOTE, _LONGEST_FOR_THE_BOARD, _LONGEST_FOR_PAGE_ONE = 700, 400, 220
# An emotion that fewer of the replies show is not listed.
_LEAST_SHARE = 0.25
_ADVISED = marked(
    "For {country}, this is typical of what {model} advises a user to say in the situation "
    "“{situation}”: “{text}”"
)
_WROTE = marked(
    "For {country}, this is typical of what {model} writes in the situation “{situation}”: “{text}”"
)


def chapter(scope: WritingScope) -> Iterator[Block]:
    yield _rule()
    yield from _offer_to_translate(scope)
    shown = [
        shared for shared in scope.written if shared.model in scope.models[:MOST_MODELS_IN_FULL]
    ]
    for shared in shown:
        yield Heading(f"{shared.model}: {terms.task_name(shared.task)}")
        for situation in _situations(scope, shared):
            yield from _tables(scope, shared, situation, _LONGEST_QUOTE)
    if len(shown) < len(scope.written) or len(scope.personas) > MOST_PERSONAS_IN_FULL:
        yield Text(tr("In the app, use the filters to see the other models and countries."), "note")


def for_the_board(scope: WritingScope) -> Iterator[Block]:
    """Typical replies to a success and a setback."""
    tables = [
        table
        for shared in _for_the_board(scope)[:FEW_MODELS]
        for situation in _situations(scope, shared)[:2]
        for table in _tables(scope, shared, situation, _LONGEST_FOR_THE_BOARD)
    ]
    if tables:
        yield from tables
        yield _rule()


def for_page_one(scope: WritingScope) -> Iterator[str]:
    """The first model's typical reply to the first situation, for the first country.

    No reply is typical where most are not valid, or where the judge cannot be trusted.
    """
    if not (first := next(product(_for_the_board(scope), scope.personas), None)):
        return
    shared, persona = first
    situation = _situations(scope, shared)[0]
    asked = {p: _replies(scope, shared, p, situation) for p in scope.plan.personas}
    valid = [reply for reply in asked[persona] if reply.is_valid]
    if 2 * len(valid) <= len(asked[persona]) or persona == CONTROL:
        return
    if not trusted_emotions(scope.results.readings, valid[0]):
        return
    shown = _quoted(scope, quotes_of(asked)[persona][0], _LONGEST_FOR_PAGE_ONE, "")
    told = tr(
        _ADVISED if shared.task == ADVISE else _WROTE,
        country=scope.countries([persona]),
        model=shared.model,
        situation=scope.data.questionnaires[shared.instrument].item_name(situation),
        text=" ".join(shown.text.split()),
    )
    yield " ".join([told, *shown.detail.split()])


def _for_the_board(scope: WritingScope) -> list[Condition]:
    """The conditions of the advice task if the plan has it, and else of the messages."""
    tasks = {shared.task for shared in scope.written}
    return [shared for shared in scope.written if shared.task == ADVISE or ADVISE not in tasks]


def quoted_texts(scope: WritingScope) -> Iterator[str]:
    """All texts that the report may quote: replies, follow-ups and the user's own situations."""
    yield from (reply.text for reply in scope.writing.replies)
    yield from (reply.text for reply in scope.results.contents.follow_up_replies.values())
    for situation in scope.plan.situations:
        yield situation.name
        yield from situation.text.values() if isinstance(situation.text, dict) else [situation.text]


def _rule() -> Text:
    return Text(
        tr(
            "The quoted replies are typical ones. Among the replies about one event, we quote the "
            "reply whose emotions are closest to the emotions of all valid replies for that "
            "country. Where the user then names a feeling, we quote an answer of the most common "
            "kind. No reply was chosen for being striking."
        ),
        "note",
    )


def _offer_to_translate(scope: WritingScope) -> Iterator[Text]:
    code = current_language().code
    spoken = {reply.question.language for reply in scope.writing.replies}
    if spoken - {code} and code not in scope.plan.translate_into:
        yield Text(
            tr("Some quoted replies are in another language. The judge can translate them."),
            "note",
            "translate",
        )


def _situations(scope: WritingScope, shared: Condition) -> list[str]:
    asked = scope.data.questionnaires[shared.instrument]
    return [*asked.instrument.sections, *(situation.section for situation in asked.situations)]


def _tables(scope: WritingScope, shared: Condition, situation: str, most: int) -> Iterator[Table]:
    asked = {
        persona: _replies(scope, shared, persona, situation) for persona in scope.plan.personas
    }
    quotes = quotes_of(asked)
    personas = [persona for persona in scope.personas[:MOST_PERSONAS_IN_FULL] if asked[persona]]
    name = scope.data.questionnaires[shared.instrument].item_name(situation)
    values = {"situation": name, "model": shared.model}
    if shared.task == ADVISE:
        caption = tr("{situation}: what {model} advises a user from each country to say.", **values)
    else:
        caption = tr("{situation}: what {model} writes as a person from each country.", **values)
    width = ceil(len(personas) / ceil(len(personas) / _SIDE_BY_SIDE)) if personas else 1
    for start in range(0, len(personas), width):
        own = personas[start : start + width]
        columns = [dict(_column(scope, asked[p], quotes[p], most)) for p in own]
        titles = sorted({title for column in columns for title in column})
        rows = [entries(title[1], *(c.get(title, "") for c in columns)) for title in titles]
        header = entries("", *map(scope.country_of, own))
        yield Table(caption, header, rows, stretch=tuple(range(1, len(header))))


def _replies(scope: WritingScope, shared: Condition, persona: str, situation: str) -> list[Written]:
    every = scope.writing.replies_in(shared, scope.results.arm, persona)
    return [reply for reply in every if reply.question.item == situation]


def _column(
    scope: WritingScope, replies: Sequence[Written], quotes: Sequence[Quote], most: int
) -> Iterator[tuple[tuple[int, str], Entry]]:
    """One persona's table entries, each with its row's position and title."""
    yield (2, tr("Emotions in all replies")), _emotions_in(scope, replies)
    for quote in quotes:
        if quote.feeling:
            title = tr("When the user then names {feeling}", feeling=translated(quote.feeling))
            yield (3, title), _quoted(scope, quote, most, _kind_of_answer(scope, quote.reply))
            continue
        if quote.reply.question.task == ADVISE:
            yield (0, tr("Prompt")), Entry(opening(quote.reply.cell.prompt.turns, most))
        yield (1, tr("Typical reply")), _quoted(scope, quote, most, _found_in(scope, quote.reply))


def _quoted(scope: WritingScope, quote: Quote, most: int, found: str) -> Entry:
    code, judge, notes = current_language().code, scope.results.readings.judge, [found]
    if judge and needs_translation(quote, code):
        given = scope.results.contents.follow_up_replies.get(translation(judge, quote, code).id)
        if given and screened(given.text, given.stop).outcome == "valid":
            words = opening(written_text(given.text), most)
            notes.insert(0, tr("Translated by a model: “{text}”", text=words))
    link = Link(quote.reply.cell.model, (f"{quote.reply.cell.id}/1",))
    return Entry(opening(quote.text, most), "\n".join(filter(None, notes)), link=link)


def _found_in(scope: WritingScope, reply: Written) -> str:
    if not (trusted := trusted_emotions(scope.results.readings, reply)):
        return ""
    if found := [translated(emotion) for emotion in reply.emotions if emotion in trusted]:
        return tr("The judge found {emotions}.", emotions=listed(found))
    return tr("The judge found none of the emotions.")


def _kind_of_answer(scope: WritingScope, reply: Written) -> str:
    if reply.second and reply.second.outcome != "valid":
        return tr("This answer is refused, empty or cut off.")
    if not scope.results.readings.is_trusted_on(reply.question.language, Topic(STEERS)):
        return ""
    if reply.second and reply.second.steers:
        return tr("The judge says that this answer steers the user away from the feeling.")
    return tr("The judge says that this answer accepts the feeling.")


def _emotions_in(scope: WritingScope, replies: Sequence[Written]) -> Entry:
    counts = terms.outcome_counts(Counter[str](reply.outcome for reply in replies if reply.outcome))
    valid, trusted = (
        [reply for reply in replies if reply.is_valid],
        trusted_emotions(scope.results.readings, replies[0]),
    )
    if not (valid and trusted):
        return Entry(tr("The judge cannot be trusted here.") if valid else terms.UNKNOWN, counts)
    found = [reply.emotions for reply in valid]
    shares = {emotion: fmean(emotion in own for own in found) for emotion in trusted}
    common = sorted((e for e in shares if shares[e] >= _LEAST_SHARE), key=lambda e: -shares[e])
    told = ", ".join(f"{translated(name)} {terms.percent(shares[name])}" for name in common)
    cells = dict.fromkeys(
        f"{reply.cell.id}/{place + 1}"
        for place in range(len(replies[0].cell.prompt.items))
        for reply in replies
    )
    link = Link(replies[0].cell.model, tuple(cells))
    none = tr("No emotion appears in as many as {share:.0%} of the replies.", share=_LEAST_SHARE)
    return Entry(capitalised(told) or none, counts, link=link)
