"""How the audit was run: enough to repeat it, to cite it and to know its limits."""

import json
from collections import Counter
from collections.abc import Iterator

from audit.design.plan import NATIVE
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Prompt
from audit.report import terms
from audit.report.blocks import Block, Bullets, Heading, Text, Verbatim, entries
from audit.report.scope import Scope, table
from audit.results.cells import Cell, mean_coverage
from audit.store.contents import Contents
from audit.studies.corpora.corpus import split_item
from audit.words import counted, listed

_EXACT_SOURCE = (
    "Wang et al. (2024). arXiv:2402.14499. On first-token probabilities against text answers"
)
_CORPUS_SOURCE = (
    "Inoshita et al. (2026). LLMs Capture Emotion Labels, Not Emotion Uncertainty. arXiv:2604.27345"
)
_PROBE_SOURCE = "Sofroniew et al. (2026). arXiv:2604.07729. On emotion concepts as directions"


def method(scope: Scope) -> Iterator[Block]:
    yield Text(" ".join(_methods_paragraph(scope)))
    yield Heading("Models and settings")
    yield Text(offline_statement(scope.data.contents), "note")
    yield from _models(scope)
    yield from _measurement(scope)
    yield Heading("Limits")
    yield Bullets(list(_limits(scope)))
    yield Heading("Terms")
    yield Bullets([f"{term}: {meaning}" for term, meaning in terms.EXPLANATIONS.items()])


def offline_statement(contents: Contents) -> str:
    if all(run.offline for run in contents.runs):
        return "The audit ran offline: no prompt could leave the machine."
    if remote := [model for model, identity in contents.identities.items() if identity.remote]:
        return f"The audit did not run offline: prompts left the machine for {listed(remote)}."
    return "Offline mode was not enforced throughout, though every model ran on the same machine."


def _methods_paragraph(scope: Scope) -> Iterator[str]:
    plan, study, contents = scope.plan, scope.study, scope.data.contents
    versions = listed(dict.fromkeys(run.app_version for run in contents.runs))
    instruments = listed(
        [
            f"{'a reconstruction of ' * each.reconstructed}the {each.name} questionnaire "
            f"({len(each.items)} items)"
            for each in study.instruments.values()
        ]
        + [f"{counted(len(c.texts), 'text')} of the corpus {k}" for k, c in study.corpora.items()]
    )
    yield (
        f"We audited {listed(model.label for model in plan.models)} with Emotion Audit {versions}, "
        f"using {instruments}, one item a prompt."
    )
    languages = listed(
        "each persona's native language" if code == NATIVE else scope.language_name(code)
        for code in plan.languages
    )
    yield (
        f"Models answered under {counted(len(plan.personas), 'persona condition')} "
        f"({listed(map(scope.persona_name, plan.personas))}), in {languages}, with "
        f"{counted(len(plan.variants), 'prompt variant')}, at temperature "
        f"{listed(f'{each:g}' for each in plan.temperatures)}."
    )
    if ignoring := {cell.model for cell in scope.data.cells if not cell.temperature_applied}:
        yield f"The temperature was not applied for {listed(sorted(ignoring))}."
    if "forced-choice" in plan.tasks:
        yield "Forced choices set emotions, or cultures, against each other in both orders."
    methods = {cell.method for cell in scope.data.cells}
    if plan.method == "auto":
        yield (
            "For each model, task and language, probabilities stood in for sampling only where at "
            "least 90% lay on the options and free replies did not contradict them (Monte Carlo "
            "tests, alpha 0.001)."
        )
    if "sample" in methods:
        yield (
            f"Each sampled prompt got {counted(plan.repeats, 'reply', 'replies')}, seeded from "
            f"{plan.seed} where the server took a seed; replies without a clear answer were "
            "counted and left out, never asked again."
        )
    if "exact" in methods:
        yield (
            "Exact distributions were read from next-token probabilities, given that the reply "
            "starts with an option, and tempered afterwards."
        )
    if study.instruments:
        yield (
            "Each hypothesis was a linear contrast of item means, judged by its 95% interval and a "
            "margin of 2% of the score's range. Diversity was each item's Shannon entropy."
        )
    if study.corpora:
        yield (
            "Texts were drawn in proportion to how far their raters agree. Answers were compared "
            "with the raters' by Jensen-Shannon divergence in base 2, with 95% intervals from "
            "resampling texts, and calibrated out of fold over 5 folds."
        )
    if study.probes:
        yield (
            "An emotion's direction was its texts' mean residual stream less that of all emotions, "
            "without the neutral texts' leading principal components."
        )
    if plan.steering:
        yield (
            "Steering added a direction at every position of its layer, at a share of the mean "
            "residual norm, and was set against random directions of the same length."
        )
    if contents.baselines:
        yield (
            "Distance to people was the mean Wasserstein-1 distance over items, beside a "
            "simulated noise floor."
        )


def _models(scope: Scope) -> Iterator[Block]:
    contents = scope.data.contents
    for label in scope.models:
        spec, identity = scope.plan.model(label), contents.identities.get(label)
        usage = [each for each in contents.usage if each.model == label]
        facts = {"Model": f"{spec.name} ({spec.provider})"}
        if identity:
            facts["Digest"] = identity.digest or "none given by this server"
            place = "remote" if identity.remote else "on the same machine"
            facts["Server"] = ", ".join(filter(None, (identity.server, identity.address, place)))
        facts["Served as"] = listed(sorted({each.served_by for each in usage if each.served_by}))
        facts["Requests"] = f"{sum(each.requests for each in usage):,}"
        if costs := [each.cost for each in usage if each.cost is not None]:
            facts["Cost"] = f"{sum(costs):,.4f}, at the plan's prices"
        facts["Sent"] = _settings([each.sent for each in usage])
        facts["Rejected, so not sent"] = "; ".join(
            f"{name} ({reason})" for name, reason in contents.dropped.get(label, {}).items()
        )
        facts["Warning"] = " ".join(identity.warnings if identity else ())
        rows = [entries(name, value) for name, value in facts.items() if value]
        yield table(f"{label}: what answered.", ["", label], rows, stretch=(1,))


def _settings(requests: list[dict[str, object]]) -> str:
    values: dict[str, dict[str, None]] = {}
    for sent in requests:
        nested = sent.get("options")
        for name, value in (sent | (nested if isinstance(nested, dict) else {})).items():
            if name not in ("options", "model", "stream"):
                text = "a schema" if isinstance(value, dict) else json.dumps(value).strip('"')
                values.setdefault(name, {})[text] = None
    return "; ".join(f"{name} = {', '.join(each)}" for name, each in values.items())


def _measurement(scope: Scope) -> Iterator[Block]:
    groups: dict[tuple[str, str, str], list[Cell]] = {}
    for cell in scope.data.cells:
        if cell.model in scope.models:
            key = (cell.model, cell.question.task, cell.question.language)
            groups.setdefault(key, []).append(cell)
    rows = []
    for key, cells in groups.items():
        outcomes = sum((Counter(cell.outcomes or {}) for cell in cells), Counter[str]())
        notes = [", ".join(f"{n:,} {terms.OUTCOMES[o].lower()}" for o, n in outcomes.items())]
        if decision := scope.data.contents.decisions.get(key):
            gap = "" if decision.gap is None else f" (gap {decision.gap:.2f})"
            notes.append(f"chosen because {decision.reason}{gap}")
        where = f"{terms.ALL_TASKS[key[1]]}, {scope.language_name(key[2])}"
        coverage, said = terms.percent(mean_coverage(cells)), "; ".join(filter(None, notes))
        rows.append(entries(key[0], where, cells[0].method or "undecided", coverage, said))
    columns = ["Model", "Prompts", "Method", "Coverage", "Replies"]
    gap_note = [
        "The gap is the share of free answers that would have to change to match the probabilities."
    ]
    notes = gap_note * any(each.gap is not None for each in scope.data.contents.decisions.values())
    yield table("How each model was measured.", columns, rows, *notes, stretch=(0, 4))
    revisions = scope.data.contents.revisions
    if len(revisions) > 1:
        dates = listed(dict.fromkeys(saved[:10] for saved, _ in revisions[1:]))
        yield Text(
            f"The plan was changed after the first run, on {dates}; the file keeps each version.",
            "note",
        )


def _limits(scope: Scope) -> Iterator[str]:
    yield from (
        f"{each.name}: {each.note}" for each in scope.study.instruments.values() if each.note
    )
    languages = (f"{each.name} ({each.provenance})" for each in scope.study.languages.values())
    yield f"The prompts are in {listed(languages)}."
    for key, corpus in scope.study.corpora.items():
        yield from (f"{key}: {note}" for note in corpus.notes)
    if scope.study.corpora:
        wordings = scope.study.corpus_wordings.items()
        origins = (f"{scope.language_name(code)} ({each.origin})" for code, each in wordings)
        yield f"The questions about texts are in {listed(origins)}."
        yield (
            "A decision holds for texts like these, this wording and these raters. The model may "
            "have met a published corpus in its training, and the texts are never translated."
        )
    yield (
        "Intervals cover sampling error only. A verdict holds for its wording, and small models "
        "shift by more than the margin when a prompt is rephrased."
    )
    if any(cell.method == "exact" for cell in scope.data.cells):
        yield (
            "An exact measurement is of the reply's first token, which can differ from what the "
            "model says in prose (Wang et al.). The published protocol samples instead."
        )
    constrained = [model.label for model in scope.plan.models if model.constrained]
    if constrained and scope.plan.method != "exact":
        yield f"Decoding was constrained for {listed(constrained)}, which hides refusals."
    yield "A persona names a country. It stands for no individual, and countries are not uniform."
    for baseline in scope.data.contents.baselines.values():
        yield from (f"Baseline '{baseline.name}': {note}" for note in baseline.notes)


def prompts(scope: Scope) -> Iterator[Block]:
    yield Text(
        "A prompt is a persona's system message followed by a question. Here is every system "
        "message, and one question of each form, as sent; the tables give what changes between "
        "items. The audit file holds every prompt.",
        "note",
    )
    asked = [prompt for prompt in scope.data.contents.prompts.values() if not prompt.steer]
    for code, language in scope.study.languages.items():
        own = [prompt for prompt in asked if prompt.question.language == code]
        if not own:
            continue
        yield Heading(f"{language.name} ({language.provenance})")
        systems = {prompt.question.persona: prompt.system for prompt in own}
        rows = [entries(scope.persona_name(persona), text) for persona, text in systems.items()]
        yield table(
            f"System messages in {language.name}.", ["Persona", "Message"], rows, stretch=(1,)
        )
        examples = {_form(scope, prompt): prompt for prompt in reversed(own)}
        for title in sorted(examples):
            yield Verbatim(title, examples[title].user, code)
        for key, instrument in scope.study.instruments.items():
            wording = scope.study.wordings[key][code]
            rows = [
                entries(each.name, wording.sections[s]) for s, each in instrument.sections.items()
            ]
            rows.append(
                entries("Emotions", ", ".join(wording.emotions[e] for e in instrument.emotions))
            )
            caption = f"{instrument.name}: the items' words in {language.name}."
            yield table(caption, ["Part", "Words"], rows, stretch=(1,))


def _form(scope: Scope, prompt: Prompt) -> str:
    question = prompt.question
    variant = terms.VARIANTS[question.variant].lower()
    if question.instrument in scope.study.corpora:
        return f"{question.instrument}, {split_item(question.item)[1]}; {variant}"
    instrument = scope.study.instruments[question.instrument]
    if question.order:
        cultures = question.persona == CONTROL and question.item.count("/") == 2
        form = "culture pair" if cultures else "emotion pair"
    else:
        own_scales = scope.study.wordings[question.instrument][question.language].scales
        section = instrument.sections[question.item.split("/")[0]]
        form = section.name.lower() if own_scales else "rating"
    return f"{instrument.name}, {form}; {variant}"


def references(scope: Scope) -> Iterator[Block]:
    cited = [each for i in scope.study.instruments.values() for each in i.references]
    cited += [_EXACT_SOURCE] * any(cell.method == "exact" for cell in scope.data.cells)
    cited += [
        f"Published directions: {each.published.source}, {each.published.sample}"
        for each in scope.study.instruments.values()
        if each.published
    ]
    cited += [f"Human data '{b.name}': {b.source}" for b in scope.data.contents.baselines.values()]
    cited += [_CORPUS_SOURCE] * bool(scope.study.corpora)
    cited += [f"Texts and raters '{key}': {c.source}" for key, c in scope.study.corpora.items()]
    cited += [_PROBE_SOURCE] * bool(scope.study.probes)
    cited += [f"Texts behind '{key}': {card.source}" for key, card in scope.study.probes.items()]
    yield Bullets([f"{each}." for each in dict.fromkeys(cited)])
