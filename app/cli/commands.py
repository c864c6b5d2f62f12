"""Which commands there are."""

from typing import Annotated

import typer

from app.cli import audits, doctor, humans
from app.cli.console import explaining
from audit.version import __version__

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)
human_commands = typer.Typer(help="Bring in real people's answers.", no_args_is_help=True)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"Emotion Audit {__version__}")
        raise typer.Exit


@commands.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Does a model express emotion the way people of a culture do?

    With no command, or with just an .audit file, the window opens.
    """


for command in (
    audits.demo,
    audits.run,
    audits.results,
    audits.export,
    audits.compare,
    doctor.doctor,
):
    commands.command()(explaining(command))
for name, action in (("import", humans.import_), ("show", humans.show), ("attach", humans.attach)):
    human_commands.command(name)(explaining(action))
commands.add_typer(human_commands, name="humans")
