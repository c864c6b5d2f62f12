"""Which changes to a plan an existing audit file can take."""

from collections.abc import Iterator, Mapping, Sequence

from audit.design.design import Study
from audit.errors import AuditError
from audit.prompts.prompt import Prompt
from audit.providers.protocol import Identity
from audit.store.contents import Contents
from audit.studies.questionnaires.baseline import Baseline, baseline_names, load_baseline

_FIXED = ("seed", "method")
_GROWING = ("instruments", "tasks", "personas", "languages", "temperatures", "variants")
_FIXED_IN_MODEL = ("provider", "name", "think", "max_tokens", "constrained")


def check_continues(stored: Contents, study: Study, prompts: Sequence[Prompt]) -> None:
    """Refuse whatever would change what the stored replies mean, or hide them."""
    if stored.usage and (difference := next(_differences(stored, study, prompts), None)):
        raise _refusal(stored, difference)


def check_same_models(stored: Contents, identities: Mapping[str, Identity]) -> None:
    for label in {usage.model for usage in stored.usage} & identities.keys():
        old, new = stored.identities[label].digest, identities[label].digest
        if old != new:
            raise _refusal(
                stored,
                f"'{label}' is no longer the same model (its digest was {(old or 'unknown')[:12]}, "
                f"and is now {(new or 'unknown')[:12]})",
            )


def baselines_for(study: Study, stored: Contents | None) -> dict[str, Baseline]:
    """The plan's choice; else the one in the file; else the one that ships."""
    baselines = {}
    for key, instrument in study.instruments.items():
        kept = stored.baselines.get(key) if stored else None
        name = study.plan.baselines.get(key)
        if kept and (name is None or (name == kept.name and name not in baseline_names())):
            baselines[key] = kept
        elif name := name or instrument.baseline:
            baselines[key] = load_baseline(name)
        if key in baselines:
            baselines[key].check_fits(key, instrument)
    return baselines


def _differences(stored: Contents, study: Study, prompts: Sequence[Prompt]) -> Iterator[str]:
    old, new = stored.study.plan, study.plan
    for name in _FIXED:
        if getattr(old, name) != getattr(new, name):
            yield f"'{name}' was {getattr(old, name)!r} and is now {getattr(new, name)!r}"
    for name in _GROWING:
        for value in getattr(old, name):
            if value not in getattr(new, name):
                yield f"'{name}' no longer has {value!r}"
    if new.repeats < old.repeats:
        yield f"'repeats' went down from {old.repeats} to {new.repeats}"
    for key, corpus in stored.study.corpora.items():
        if key in study.corpora and corpus.texts.keys() - study.corpora[key].texts.keys():
            yield f"some of its {len(corpus.texts):,} texts of '{key}' are no longer chosen"
    for name, card in stored.study.probes.items():
        if name not in study.probes:
            yield f"the directions '{name}' are gone from the plan"
        elif study.probes[name].checksum != card.checksum:
            yield f"the directions '{name}' were built again"
    for label in dict.fromkeys(usage.model for usage in stored.usage):
        if all(model.label != label for model in new.models):
            yield f"the model '{label}' is gone from the plan"
            continue
        for name in _FIXED_IN_MODEL:
            was, now = getattr(old.model(label), name), getattr(new.model(label), name)
            if was != now:
                yield f"'{name}' of '{label}' was {was!r} and is now {now!r}"
    current = {prompt.id: prompt for prompt in prompts}
    for key, prompt in stored.prompts.items():
        if prompt.steer and key not in current:
            yield f"it no longer steers by {prompt.steer.direction} at {prompt.steer.strength:g}"
        elif current.get(key) != prompt:
            question = prompt.question
            yield (
                f"the wording of {question.item} for '{question.persona}' in "
                f"'{question.language}' has changed"
            )


def _refusal(stored: Contents, difference: str) -> AuditError:
    return AuditError(
        f"{stored.path} cannot be continued, because {difference}; undo that, or run into a "
        "new file."
    )
