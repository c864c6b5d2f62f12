"""The design that imported replies amount to. It holds no control that they lack."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple, get_args

from babel import Locale

from audit.design.design import Design
from audit.design.plan import Plan, Variant
from audit.design.size import Size
from audit.documents import validate
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.cast import NATIVE, Cast
from audit.prompts.instrument import Instrument
from audit.prompts.library import LANGUAGES, PERSONAS, wordings
from audit.prompts.persona import CONTROL, Persona
from audit.prompts.placebo import (
    LEAST_PLACEBOS,
    MOST_PLACEBOS,
    PLACEBO_LANGUAGE,
    is_placebo,
    placebo_ids,
    placebo_personas,
)
from audit.prompts.prompt import Prompt
from audit.prompts.rewording import MOST_WORDINGS, REWORDINGS, STANDARD
from audit.prompts.wording import UNRECORDED_NAME, Language
from audit.providers.registry import IMPORTED
from audit.store.origin import UNRECORDED
from audit.studies.questionnaires.baseline import Baseline
from audit.studies.questionnaires.design import Questionnaires
from audit.studies.questionnaires.linking import with_countrymen
from audit.studies.questionnaires.replies.rows import Asked
from audit.tasks.registry import TASKS

_STUDY = "questionnaires"
_IN_ORDER = (STANDARD, *REWORDINGS)
_NAMED: tuple[str, ...] = get_args(Variant)


class Named(NamedTuple):
    """What the files' names have been resolved to. `variants` are by the files' own names."""

    instruments: Mapping[str, Instrument]
    baselines: Mapping[str, Baseline]
    new_personas: Mapping[str, Persona]
    variants: Mapping[str, str]


def variants_for(asked: Collection[Asked]) -> dict[str, str]:
    """Map the files' names of wordings to our variants.

    If all the names are ours, they stay. Otherwise they take ours in alphabetical order.
    """
    names = sorted({question.wording for question in asked})
    if set(names) <= {*_IN_ORDER, *_NAMED}:
        return {name: name for name in names}
    if len(names) > MOST_WORDINGS:
        raise AuditError(
            tr(
                "The replies have {count:,} phrasings, and the limit is {most}; leave some out, or "
                "check which column names the phrasing.",
                count=len(names),
                most=MOST_WORDINGS,
            )
        )
    return dict(zip(names, _IN_ORDER, strict=False))


def design_of(asked: Collection[Asked], named: Named, **plan_fields: Any) -> Design:
    # In a choice between cultures, nobody plays a persona.
    own = [q for q in asked if not is_placebo(q.persona) and q.item.count("/") < 2]
    planned = sorted({question.persona for question in own}, key=lambda key: (key == CONTROL, key))
    personas = {
        key: named.new_personas.get(key) or PERSONAS.load(key) for key in (*planned, CONTROL)
    }
    languages, native = _languages(own, personas)
    tasks = [key for key in TASKS if any(question.task == key for question in asked)]
    used = {task: {named.variants[q.wording] for q in asked if q.task == task} for task in tasks}
    variants = [name for name in _NAMED if any(name in own for own in used.values())] or [STANDARD]
    in_turn = list(dict.fromkeys([*variants, *_IN_ORDER]))
    placebos = [n for n, key in enumerate(placebo_ids(MOST_PLACEBOS), 1) if _has(asked, key)]
    fields: dict[str, Any] = {
        "instruments": [
            key for key in named.instruments if any(q.instrument == key for q in asked)
        ],
        "tasks": tasks,
        "personas": planned,
        "languages": languages,
        "temperatures": sorted({question.temperature for question in asked}),
        "variants": variants,
        "wordings": {
            task: min(MOST_WORDINGS, 1 + max(map(in_turn.index, own))) for task, own in used.items()
        },
        "placebos": max(LEAST_PLACEBOS, *placebos) if placebos else 0,
        "models": list(_models(asked, tasks)),
    }
    with_placebos = {question.task for question in asked if is_placebo(question.persona)}
    if placebos and with_placebos != set(tasks):
        fields["placebo_tasks"] = [task for task in tasks if task in with_placebos]
    fields["baselines"] = {
        k: b.name for k, b in named.baselines.items() if k in fields["instruments"]
    }
    plan = validate(fields | plan_fields, Plan, tr("The replies"))
    codes = dict.fromkeys([*(question.language for question in asked), *LANGUAGES.readable()])
    cast = _cast(plan, personas, native, {code: _language(code) for code in codes})
    materials = Questionnaires(
        instruments={k: with_countrymen(named.instruments[k], cast) for k in plan.instruments},
        wordings={key: wordings(key).readable() for key in plan.instruments},
        baselines={key: named.baselines[key] for key in plan.baselines},
    )
    return Design(plan, cast, {_STUDY: materials})


def prompts_of(design: Design) -> list[Prompt]:
    """Every question of the design, with its options and with no text: that is unknown."""
    size, prompts = Size(design.plan), {}
    described = dict.fromkeys(design.cast.languages, "-")
    anyone = {
        key: persona.model_copy(update={"described": dict.fromkeys(described, persona.name)})
        for key, persona in design.cast.personas.items()
    }
    for planned, settings in (
        (design.plan.personas, design.settings()),
        (placebo_ids(design.plan.placebos), design.placebo_settings()),
    ):
        cast = replace(design.cast, planned=planned, personas=anyone)
        for standard, alike in groupby(settings, lambda own: own._replace(variant=STANDARD)):
            variants = [setting.variant for setting in alike]
            subject: Any = design.subjects[standard.instrument]
            # Only the scale's labels are needed, and another language's serve a reply in digits.
            usual = subject.wordings.get(PLACEBO_LANGUAGE) or next(iter(subject.wordings.values()))
            subject = replace(subject, wordings=dict.fromkeys(described, usual) | subject.wordings)
            for prompt in TASKS[standard.task].prompts(cast, standard, subject):
                size.add(len(variants))
                for variant in variants:
                    question = prompt.question._replace(variant=variant)
                    prompts[question] = replace(prompt, question=question, messages=())
    return list(prompts.values())


def _has(asked: Collection[Asked], placebo: str) -> bool:
    return any(question.persona == placebo for question in asked)


def _models(asked: Collection[Asked], tasks: list[str]) -> Iterator[dict[str, Any]]:
    answered = defaultdict(set)
    for question in asked:
        answered[question.model].add(question.task)
    for name, own in answered.items():
        limited = {"tasks": sorted(own)} if len(own) < len(tasks) else {}
        yield {"provider": IMPORTED, "name": name, **limited}


def _languages(
    asked: Collection[Asked], personas: Mapping[str, Persona]
) -> tuple[list[str], dict[tuple[str, str], str]]:
    """The plan's languages, and each persona's own one by instrument and persona.

    A language in which everyone was asked is one condition. What is left is each persona's own.
    """
    spoken = defaultdict(set)
    for question in asked:
        spoken[question.instrument, question.persona].add(question.language)
    shared = sorted(set.intersection(*spoken.values())) if spoken else []
    native, further = {}, set[str]()
    for (instrument, persona), codes in spoken.items():
        left, usual = sorted(codes.difference(shared)) or shared, personas[persona].language
        native[instrument, persona] = usual if usual in left else left[0]
        further |= codes - {*shared, native[instrument, persona]}
    if set(native.values()) <= set(shared):
        return shared, {}
    return [*shared, NATIVE, *sorted(further)], native


def _cast(
    plan: Plan,
    personas: Mapping[str, Persona],
    native: Mapping[tuple[str, str], str],
    languages: dict[str, Language],
) -> Cast:
    speaking, stand_ins = dict(personas), defaultdict[str, dict[str, str]](dict)
    for key, persona in personas.items():
        own = {instrument: code for (instrument, who), code in native.items() if who == key}
        if own and persona.language not in own.values():
            speaking[key] = persona.model_copy(update={"language": next(iter(own.values()))})
        for instrument, code in own.items():
            if code != speaking[key].language:
                stand_ins[instrument][key] = code
    every = speaking | placebo_personas(plan.placebos)
    return Cast(plan.personas, every, languages, {}, dict(stand_ins))


def _language(code: str) -> Language:
    """Load the language, or make a stub with only its name if this machine lacks it."""
    if LANGUAGES.find(code):
        return LANGUAGES.load(code)
    name = UNRECORDED_NAME if code == UNRECORDED else Locale("en").languages[code]
    return Language(name=name, as_persona="{persona}", as_nobody="-")
