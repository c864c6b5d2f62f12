"""Commands that run, read and export audits."""

from pathlib import Path
from typing import Annotated

import typer

import audit
from app.cli.arguments import AsJson, AuditFile
from app.cli.console import print_blocks, print_json, showing_progress, tell
from app.program import WORK_LEFT
from audit.files import shipped


def demo(
    out: Annotated[Path, typer.Option(help="The folder for demo.audit and demo.pdf.")] = Path(
        "demo"
    ),
) -> None:
    """Audit the built-in starter model, and write its PDF."""
    path = out / "demo.audit"
    _collect(audit.load_plan(shipped("resources", "plans", "demo.toml")), path)
    report = audit.export(path, out / "demo.pdf")
    results(path)
    print(f"\nWrote {path} and {report}")


def run(
    out: Annotated[Path, typer.Option(help="The .audit file to start or resume.")],
    plan: Annotated[
        Path | None, typer.Argument(help="A plan file. Leave it out to resume the file's own plan.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the plan, and print its size and cost.")
    ] = False,
) -> None:
    """Start an audit, or resume it when the file exists."""
    from audit.collect.estimate import estimate_plan
    from audit.store.contents import read_contents

    chosen = audit.load_plan(plan) if plan else None
    if dry_run:
        earlier = read_contents(out).study if out.exists() or not chosen else None
        print(estimate_plan(chosen or read_contents(out).study.plan, earlier))
        return
    if chosen and not out.exists():
        tell(str(estimate_plan(chosen)))
    _collect(chosen, out)
    print(f"Complete: {out}")


def _collect(plan: audit.Plan | None, out: Path) -> None:
    with showing_progress() as progress:
        result = audit.run(plan, out, progress=progress)
    if not result.complete:
        tell("\n".join(result.problems))
        tell(f"The replies so far are in {out}; the same command resumes.")
        raise typer.Exit(WORK_LEFT)


def results(file: AuditFile, as_json: AsJson = False) -> None:
    """Print what an audit found."""
    if as_json:
        print_json(audit.open_audit(file).to_json())
        return
    from audit.report.scope import Scope
    from audit.studies.questionnaires.analysis.analysis import Analysis
    from audit.studies.questionnaires.pages.summary import summary

    print_blocks(summary(Scope(Analysis.of(file))))


def export(
    file: AuditFile,
    out: Annotated[Path, typer.Argument(help="A .pdf, .xlsx or .csv (one row a reply).")],
    auditor: Annotated[str, typer.Option(help="The name on page one.")] = "",
    notes: Annotated[str, typer.Option(help="Your notes, as a chapter of the PDF.")] = "",
    paper: Annotated[str, typer.Option(help="a4 or letter.")] = "a4",
    compare_with: Annotated[
        Path | None, typer.Option(help="An earlier .audit file, for a chapter on what changed.")
    ] = None,
) -> None:
    """Write the report, the tables or the replies."""
    print(
        audit.export(
            file, out, auditor=auditor, notes=notes, paper=paper, compare_with=compare_with
        )
    )


def compare(
    before: Annotated[Path, typer.Argument(help="The earlier .audit file.")],
    after: Annotated[Path, typer.Argument(help="The later one.")],
    as_json: AsJson = False,
) -> None:
    """Print what changed between two audits."""
    from audit.report.scope import Scope
    from audit.studies.questionnaires import tables as records
    from audit.studies.questionnaires.analysis import comparison
    from audit.studies.questionnaires.analysis.analysis import Analysis
    from audit.studies.questionnaires.pages import comparison as page

    compared = comparison.compare(Analysis.of(before), Analysis.of(after))
    if as_json:
        print_json(records.comparison_as_json(compared))
    else:
        print_blocks(page.comparison(Scope(compared.after), compared))
