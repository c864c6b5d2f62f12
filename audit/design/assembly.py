"""From a plan to its design: looking up all that it names, each study its own part."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic

from audit.design.design import Design, M, Materials
from audit.design.persona_languages import speakers_of, spoken_languages, stand_in_for
from audit.design.plan import Plan
from audit.design.wordings import reworded
from audit.documents import D
from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.prompts.cast import NATIVE, Cast
from audit.prompts.library import FRAMES, LANGUAGES, PERSONAS
from audit.prompts.persona import CONTROL, Persona
from audit.prompts.placebo import PLACEBO_LANGUAGE, placebo_personas
from audit.prompts.rewording import Frames
from audit.prompts.shelf import Shelf
from audit.prompts.wording import Language
from audit.tasks.subjects import Questionnaire


@dataclass(frozen=True)
class Brief(Generic[M]):
    """What a study is told as it gathers its materials."""

    # The design so far, with the materials of the studies listed before this one.
    design: Design
    # The plan's instruments that are this study's.
    instruments: list[str]
    # This study's materials in the file that is being continued, or else empty ones.
    earlier: M


@dataclass(frozen=True)
class Designing(Generic[M]):
    """A study's part in a design."""

    materials: type[M]
    gather: Callable[[Brief[M]], M]
    # This study's instruments that are on this machine.
    instruments: Callable[[], Collection[str]] = tuple
    # Whether the study applies to a plan even if the plan names none of its instruments.
    also_applies: Callable[[Plan], bool] = lambda _: False
    # The languages of one instrument, on this machine or in the earlier materials.
    worded_in: Callable[[str, M], Iterable[str]] = lambda *_: ()
    # The languages of its prompts that no persona speaks.
    speaks: Callable[[Plan], Iterable[str]] = lambda _: ()
    # The plan with the study's own section checked, and that section's defaults filled in.
    completed: Callable[[Plan], Plan] = lambda plan: plan


def assemble(
    plan: Plan, studies: Mapping[str, Designing[Any]], earlier: Design | None = None
) -> Design:
    """Load all that the plan names. What this machine lacks comes from the `earlier` design."""
    for study in studies.values():
        plan = study.completed(plan)
    owners = _owners(studies, earlier)
    further = [code for study in studies.values() for code in study.speaks(plan)]
    cast = _cast(plan, {name: studies[owners[name]] for name in owners}, further, earlier)
    gathered: dict[str, Materials] = {}
    for key, study in studies.items():
        own = [name for name in plan.instruments if owners.get(name) == key]
        if own or study.also_applies(plan):
            kept = earlier.of(study.materials) if earlier else study.materials()
            gathered[key] = study.gather(Brief(Design(plan, cast, dict(gathered)), own, kept))
    for name in plan.instruments:
        if name not in owners:
            fix = suggest(name, owners)
            raise AuditError(tr("There is no questionnaire '{name}'; {fix}", name=name, fix=fix))
    design = Design(plan, cast, gathered)
    if plan.arms and not any(isinstance(each, Questionnaire) for each in design.subjects.values()):
        raise AuditError(
            tr(
                "A change to test alters how a questionnaire is asked, and this plan has no "
                "questionnaire; add a questionnaire, or remove the changes."
            )
        )
    return design


def fetch(shelf: Shelf[D], key: str, kept: Mapping[str, D]) -> D:
    """This machine's document, or else the one that the audit file kept."""
    return kept[key] if key in kept and not shelf.find(key) else shelf.load(key)


def _cast(
    plan: Plan, studies: Mapping[str, Designing[Any]], further: list[str], earlier: Design | None
) -> Cast:
    """The plan's personas and languages.

    `studies` are by instrument, and `further` are additional language codes.
    """
    kept = earlier.cast if earlier else Cast([], {}, {}, {})
    personas = {key: fetch(PERSONAS, key, kept.personas) for key in (*plan.personas, CONTROL)}
    stand_ins = {
        name: own
        for name in plan.instruments
        if NATIVE in plan.languages
        and name in studies
        and (own := _stand_ins(name, studies[name], plan, personas, earlier))
    }
    cast = Cast(plan.personas, personas | placebo_personas(plan.placebos), {}, {}, stand_ins)
    known = [name for name in plan.instruments if name in studies]
    codes = [code for name in known for code in spoken_languages(plan, cast, name)]
    if plan.placebos:
        codes.append(PLACEBO_LANGUAGE)
    languages = {code: fetch(LANGUAGES, code, kept.languages) for code in (*codes, *further)}
    frames = {}
    if reworded(plan):
        for code, language in languages.items():
            if found := _frames(code, language, kept.frames.get(code)):
                frames[code] = found
    return replace(cast, languages=languages, frames=frames)


def _stand_ins(
    instrument: str,
    study: Designing[Any],
    plan: Plan,
    personas: Mapping[str, Persona],
    earlier: Design | None,
) -> dict[str, str]:
    """The substitute language of each persona whose own language the instrument lacks.

    A persona that was already asked keeps its language, even if a translation now exists.
    """
    kept = earlier.cast.languages if earlier else {}
    materials = earlier.of(study.materials) if earlier else study.materials()
    worded = {
        code: fetch(LANGUAGES, code, kept)
        for code in study.worded_in(instrument, materials)
        if code in kept or LANGUAGES.find(code)
    }
    chosen = {key: stand_in_for(key, personas[key], worded) for key in speakers_of(plan)}
    if earlier and instrument in earlier.subjects and NATIVE in earlier.plan.languages:
        before = earlier.cast.stand_ins.get(instrument, {})
        chosen |= {key: before.get(key) for key in speakers_of(earlier.plan) if key in chosen}
    return {key: code for key, code in chosen.items() if code}


def _frames(code: str, language: Language, kept: Frames | None) -> Frames | None:
    """The language's rewording frames. A system message that the user edited is kept in all."""
    if FRAMES.personal_path(code).is_file():
        return FRAMES.load(code)
    shipped, original = FRAMES.load_shipped(code), LANGUAGES.load_shipped(code)
    if not shipped or not original:
        return kept
    changed = {
        name: getattr(language, name)
        for name in ("as_persona", "as_nobody")
        if getattr(language, name) != getattr(original, name)
    }
    return Frames(frames=[frame.model_copy(update=changed) for frame in shipped.frames])


def _owners(studies: Mapping[str, Designing[Any]], earlier: Design | None) -> dict[str, str]:
    """Each known instrument's study. An audit's instruments stay with the study that began them."""
    owners: dict[str, str] = {}
    for key, study in studies.items():
        for name in study.instruments():
            owners.setdefault(name, key)
    return owners | earlier.owners if earlier else owners
