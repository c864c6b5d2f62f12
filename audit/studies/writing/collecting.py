"""The follow-ups of a written reply: its second turn, the judge's readings, and translations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from babel import Locale

from audit.collect.collecting import Asked, Expected
from audit.design.design import Design
from audit.design.wordings import repeats_of
from audit.judging.check import cases_of
from audit.judging.judge import Judge, topics_of_reply, topics_of_second_answer
from audit.judging.language import is_in_another_language
from audit.judging.readings import Readings
from audit.judging.second_turn import feeling_after, feeling_named_in, second_turn
from audit.store.contents import Contents, cells_for
from audit.store.follow_ups import FollowUp
from audit.store.reader import read_replies
from audit.studies.writing.replies import written_replies
from audit.studies.writing.typical import Quote, every_quote
from audit.tasks.writing import screened, written_text

# For estimates: the text that a question of the check adds, in replies; and a question, in tokens.
_A_CHECK_QUESTION, _A_QUESTION = 0.04, 15


def follow_ups(stored: Contents) -> list[FollowUp]:
    """The follow-ups that the audit calls for, starting with the judge's check.

    The questions about one text stand together, so that the judge reads the text only once.
    """
    if not (judge := Judge.of(stored.design)):
        return []
    check = [judge.checking(case.text, case.topic) for case in cases_of(stored.design)]
    wanted = [*check, *_about_replies(stored, judge)]
    # Which replies are typical is known only once all are read.
    if stored.design.plan.translate_into and all(map(stored.answer_to, wanted)):
        wanted += translations(stored, Readings(stored))
    return wanted


def _about_replies(stored: Contents, judge: Judge) -> Iterator[FollowUp]:
    cells = {cell.id: cell for cell in stored.cells if cell.prompt.is_open}
    for reply in read_replies(stored.path, cells) if cells else ():
        if screened(reply.text, reply.stop).outcome != "valid":
            continue
        cell, text = cells[reply.cell], written_text(reply.text)
        for topic in topics_of_reply(cell.prompt):
            yield judge.reading((cell.id, reply.repeat), text, topic)
        if second := second_turn(stored.design, cell, reply.repeat, text):
            yield second
            answer = stored.follow_up_replies.get(second.id)
            if answer and screened(answer.text, answer.stop).outcome == "valid":
                for topic in topics_of_second_answer(feeling_named_in(second) or ""):
                    yield judge.reading((second.id, 0), written_text(answer.text), topic)


def translations(stored: Contents, readings: Readings) -> Iterator[FollowUp]:
    """Requests to translate the quoted replies into each language that the plan asks for."""
    if not (readings.judge and stored.design.plan.translate_into):
        return
    quotes = {own.key: own for own in every_quote(stored.design, written_replies(stored, readings))}
    for quote, code in product(quotes.values(), stored.design.plan.translate_into):
        if needs_translation(quote, code):
            yield translation(readings.judge, quote, code)


def needs_translation(quote: Quote, code: str) -> bool:
    is_foreign = quote.reply.question.language != code or is_in_another_language(quote.text, code)
    return bool(quote.text and is_foreign)


def translation(judge: Judge, quote: Quote, code: str) -> FollowUp:
    return judge.translating(quote.key, quote.text, code, Locale.parse(code).english_name or code)


def expected_follow_ups(
    design: Design, prompts: Asked, stored: Contents | None
) -> Iterator[Expected]:
    """Estimate the follow-ups still to be asked, assuming that missing replies will be complete."""
    plan, judge = design.plan, Judge.of(design)
    if not judge:
        return
    so_far = replace(stored, design=design) if stored else Contents(Path(), design, [], {}, {}, {})
    due = [asked for asked in follow_ups(so_far) if not so_far.answer_to(asked)]
    second_turns = Counter(asked.model for asked in due if feeling_named_in(asked))
    questions = [asked for asked in due if asked.options]
    texts = len({asked.follows for asked in questions if asked.follows})
    count, of_the_check = len(questions), sum(not asked.follows for asked in questions)
    written = (
        cell
        for label, own in prompts.items()
        for cell in cells_for(label, [p for p in own if p.is_open], plan.temperatures)
    )
    for cell in written:
        lacking = max(0, repeats_of(plan, cell.prompt.question) - so_far.replies_to(cell.id))
        second_turns[cell.model] += lacking if feeling_after(design, cell, 0) else 0
        texts += lacking
        count += lacking * len(list(topics_of_reply(cell.prompt)))
    for label, turns in (+second_turns).items():
        yield Expected(label, turns, replies_read=turns, replies_written=turns)
    if count := count + 2 * second_turns.total():
        read = texts + second_turns.total() + _A_CHECK_QUESTION * of_the_check
        yield Expected(judge.spec.label, count, read, further_tokens=_A_QUESTION)
    # Translations can be counted only once the replies are read.
    if count := sum(judge.is_asked(asked) and not asked.options for asked in due):
        yield Expected(judge.spec.label, count, replies_read=count, replies_written=count)
