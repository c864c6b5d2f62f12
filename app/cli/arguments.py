"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

AuditFile = Annotated[Path, typer.Argument(help="An .audit file.", metavar="FILE.audit")]
AsJson = Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace one of this name.")]
Sheets = Annotated[
    list[str] | None,
    typer.Option("--sheet", help="A workbook's sheet; repeat it to read several together."),
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", help="A text file's encoding, such as mac_roman.")
]
PairReworded = Annotated[
    bool, typer.Option("--pair-reworded", help="Compare cells even where their wording differs.")
]
