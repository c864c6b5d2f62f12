"""Commands that run, read and export audits."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import audit
from app.cli.arguments import AsJson, AuditFile, PairReworded, PlanFile, ReportLanguage
from app.cli.console import print_blocks, print_json, say, tell
from app.cli.gate import candidate_named, require_one_to_pass
from app.cli.keys import approve_keys, destinations
from app.cli.running import cancel, collect, measure, plan_to_settle
from app.program import CANNOT_TELL, GOT_WORSE
from audit import engine
from audit.files import read_ahead
from audit.prompts import Prompt
from audit.words import alternatives, sentences

_IDENTITY = ("instrument", "task", "persona", "language", "variant", "item")


def run(
    out: Annotated[Path, typer.Option(help="The .audit file to start or resume.")],
    plan: Annotated[
        Path | None,
        typer.Argument(help="A plan file. Leave it out to resume the plan stored in the audit."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the plan, and print its size and cost.")
    ] = False,
    trial: Annotated[
        bool,
        typer.Option(
            "--trial",
            help="Start with a test run of a few requests to measure time and cost, then ask "
            "whether to continue.",
        ),
    ] = False,
    cancel_batches: Annotated[
        bool,
        typer.Option(
            "--cancel-batches",
            help="Cancel the audit's batches at the provider, and keep their finished replies.",
        ),
    ] = False,
    allow_key: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VARIABLE",
            help="Allow the API key in this variable to be sent to the plan's server, now and in "
            "later runs.",
        ),
    ] = None,
    refresh: Annotated[
        bool,
        typer.Option(
            "--refresh",
            help="Replace the questionnaires and people's answers stored in the audit with your "
            "library's current copies.",
        ),
    ] = False,
    settle: Annotated[
        bool,
        typer.Option(
            "--settle",
            help="Where it is unclear whether your criteria are met, collect only the extra "
            "replies needed to decide.",
        ),
    ] = False,
) -> None:
    """Start an audit, or resume it when the file exists."""
    if cancel_batches and (dry_run or trial):
        raise typer.BadParameter("--cancel-batches cannot be used with --dry-run or --trial.")
    if settle and (plan or cancel_batches):
        raise typer.BadParameter("--settle cannot be used with a plan or with --cancel-batches.")
    chosen = audit.load_plan(plan) if plan and not cancel_batches else None
    if not chosen and not out.exists():
        raise audit.AuditError(f"There is no audit in {out} to resume; give a plan to start one.")
    if settle and not (chosen := plan_to_settle(out)):
        return
    in_force = chosen or engine.plan_in(out)
    approve_keys(in_force, allow_key or (), may_ask=trial or not dry_run)
    if cancel_batches:
        cancel(out)
        return
    chosen = in_force if refresh else chosen
    if dry_run and not trial:
        _describe(chosen, out, refresh, say)
    elif chosen and (settle or not out.exists()):
        _describe(chosen, out, refresh, (lambda _: None) if trial else tell)
    for destination in destinations(in_force) if dry_run else ():
        say(destination)
    if trial and dry_run:
        measure(chosen, out, refresh)
    elif not dry_run:
        collect(chosen, out, trial, refresh)
        say(f"Complete: {out}")


def _describe(
    plan: audit.Plan | None, out: Path, refresh: bool, show: Callable[[str], None]
) -> None:
    stored = engine.stored_in(out) if plan else engine.contents_of(out)
    if plan:
        design, notes = engine.design_into(plan, stored, refresh)
    else:
        assert stored
        design, notes = stored.design, []
    if not any(design.settings()):
        computed = engine.estimate_of(design, stored)
        show(sentences("This plan asks no prompts.", str(computed) if computed.computing else None))
        return
    show(str(engine.estimate_of(design)))
    if stored:
        left = engine.estimate_of(design, stored)
        show(f"Of that, {out} still lacks {left}" if left.cells else str(left))
    for warning in (*notes, *engine.cautions_of(design)):
        tell(warning)


def prompts(
    plan: PlanFile,
    as_json: AsJson = False,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL",
            help="Show the prompts with this model's system prompt. Default: the first model's.",
        ),
    ] = None,
) -> None:
    """Print every prompt of a plan. No model is asked."""
    design = engine.design_for(audit.load_plan(plan))
    systems = {spec.label: spec.system for spec in design.plan.models}
    if model is not None and model not in systems:
        raise audit.AuditError(f"{plan} has no model '{model}'; use {alternatives(systems)}.")
    shown = model or next(iter(systems), "")
    if not model and len(set(systems.values())) > 1:
        tell(f"These are the prompts of '{shown}'. For another model's, add --model LABEL.")
    rows = [
        _prompt_row(prompt.with_system(systems.get(shown)))
        for prompt in design.prompts_as_planned()
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        say("# " + ", ".join(filter(None, (row[name] for name in (*_IDENTITY, "arm")))))
        say(*(f"[{each['role']}]\n{each['content']}" for each in row["messages"]), "")


def _prompt_row(prompt: Prompt) -> dict[str, Any]:
    question = prompt.question
    return {
        **{name: getattr(question, name) for name in _IDENTITY},
        "order": question.order,
        "arm": question.arm,
        "placebo": question.placebo,
        "messages": prompt.messages,
    }


def results(
    file: AuditFile,
    as_json: AsJson = False,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Exit with code 4 unless a candidate meets all your criteria."
        ),
    ] = False,
    candidate: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL[+ARM]",
            help="With --check, check only this candidate: a model's label, or a label plus a "
            "change to test.",
        ),
    ] = None,
) -> None:
    """Print what an audit found."""
    from audit.report import Heading, recommendation, summary

    if candidate is not None and not check:
        raise typer.BadParameter("--candidate works only with --check; add --check.")
    read_ahead(file)
    found = engine.results_of(file)
    candidates = engine.candidates_of(found)
    if check and not (found.plan.criteria.given and candidates):
        raise audit.AuditError(
            f"{file} has no criteria for a questionnaire to check; add [criteria] to its plan, and "
            "run the plan with this file as --out. No question is asked again."
        )
    gated = candidates if candidate is None else [candidate_named(candidate, candidates, file)]
    if as_json:
        print_json(audit.Audit(found).to_json())
    else:
        report = engine.report_of(found)
        print_blocks(summary(report))
        if len(candidates) > 1 or found.plan.criteria.given or report.is_void:
            print_blocks([Heading("Recommendation"), *recommendation(report)])
    if check:
        require_one_to_pass(gated)


def export(
    file: AuditFile,
    out: Annotated[
        Path,
        typer.Argument(
            help="The file to write: .pdf (report), .docx (APA manuscript), .xlsx (tables) or "
            ".csv (replies)."
        ),
    ],
    auditor: Annotated[str, typer.Option(help="The auditor's name, shown on page one.")] = "",
    notes: Annotated[str, typer.Option(help="Your notes, shown after the recommendation.")] = "",
    purpose: Annotated[
        str, typer.Option(help="What the system is used for, shown in the report's sign-off.")
    ] = "",
    next_test: Annotated[
        str,
        typer.Option(
            metavar="YYYY-MM-DD", help="The date of the next audit, shown in the report's sign-off."
        ),
    ] = "",
    paper: Annotated[str, typer.Option(help="The paper size: a4 or letter.")] = "a4",
    compare_with: Annotated[
        Path | None, typer.Option(help="An earlier .audit file, for a chapter on what changed.")
    ] = None,
    pair_reworded: PairReworded = False,
    report: Annotated[
        str, typer.Option(help="Which report to write: board (four pages at most) or full.")
    ] = "full",
    chapters: Annotated[
        list[str] | None,
        typer.Option(
            help="The chapters to include in the full report, such as conclusions,method."
        ),
    ] = None,
    language: ReportLanguage = "en",
) -> None:
    """Write the report, a manuscript, the tables or the replies."""
    say(
        audit.export(
            file,
            out,
            auditor=auditor,
            notes=notes,
            purpose=purpose,
            next_test=next_test,
            paper=paper,
            compare_with=compare_with,
            pair_reworded=pair_reworded,
            report=report,
            chapters=chapters and ",".join(chapters).replace(",", " ").lower().split(),
            notify=tell,
            language=language,
        )
    )


def compare(
    before: Annotated[Path, typer.Argument(help="The earlier .audit file.")],
    after: Annotated[Path, typer.Argument(help="The later .audit file.")],
    as_json: AsJson = False,
    pair_reworded: PairReworded = False,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Exit with code 4 if anything got worse, or with code 5 if it is unknown whether "
            "anything did.",
        ),
    ] = False,
) -> None:
    """Print what changed between two audits."""
    from audit.report import Compared
    from audit.results import changes_as_json
    from audit.results import compare as comparison_of

    earlier, later = engine.results_of(before), engine.results_of(after)
    comparison = comparison_of(earlier, later, pair_reworded)
    compared = Compared(engine.report_of(later), comparison)
    if as_json:
        print_json(changes_as_json(later, comparison))
    else:
        print_blocks(compared.blocks())
    if check and compared.outcome in ("worse", "incomplete"):
        tell(sentences(compared.headline, *compared.gaps))
        raise typer.Exit(GOT_WORSE if compared.outcome == "worse" else CANNOT_TELL)
