"""Commands for an agent's logs, and for routing its skills in a text world."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.arguments import AuditFile, Directions, Encoding, Out, Reader, Replace, model_named
from app.cli.audits import results
from app.cli.console import say
from app.cli.running import collect
from audit import engine
from audit.studies import agents


def import_(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="JSON steps, chat messages, events, Inspect AI logs or ReAct text.",
            metavar="FILE...",
        ),
    ],
    name: Annotated[str, typer.Option(help="A name for the log, to use in audits.")],
    failed: Annotated[
        list[str] | None,
        typer.Option(
            help="Text that marks a step as failed when it appears in the step's observation. "
            "Repeat the option for several texts."
        ),
    ] = None,
    source: Annotated[
        str | None, typer.Option(help="The source of the log, as reports will cite it.")
    ] = None,
    encoding: Encoding = None,
    replace: Replace = False,
) -> None:
    """Import a log of an agent's episodes."""
    say(*agents.import_log(files, name, failed or (), source, encoding, replace))


def check(
    name: Annotated[str, typer.Argument(help="The log's name.")],
    probes: Directions,
    out: Out,
    model: Reader = None,
) -> None:
    """Test whether a model's emotion state detects or predicts failures better than controls."""
    collect(agents.plan_for_log(name, probes, model_named(model)), out)
    results(out)


def train(
    probes: Directions,
    out: Out,
    skills: Annotated[
        str | None, typer.Option(help="The set of skills to use. Default: cooking.")
    ] = None,
    games: Annotated[
        int | None, typer.Option(help="The number of warm-up games. Default: 500.")
    ] = None,
    most_turns: Annotated[
        int | None, typer.Option(help="The maximum number of turns in a game. Default: 30.")
    ] = None,
    model: Reader = None,
    small: Annotated[
        bool, typer.Option("--small", help="Play in one room, with one ingredient. It is faster.")
    ] = False,
) -> None:
    """Play warm-up cooking games, and train a router to choose skills from the emotion state."""
    settings = {"skills": skills, "warm_up": games, "most_turns": most_turns}
    settings["environment"] = agents.SMALL_COOKING if small else None
    stored = engine.stored_in(out)
    collect(agents.plan_for_router(probes, model_named(model), stored, **settings), out)
    results(out)


def play(
    file: AuditFile,
    games: Annotated[
        int, typer.Option(min=1, help="The number of held-out games that each router plays.")
    ] = (agents.USUAL_GAMES),
    routers: Annotated[
        list[str] | None,
        typer.Option(
            help=f"The routers that play, from: {', '.join(agents.ROUTERS)}. Default: all."
        ),
    ] = None,
) -> None:
    """Have the trained router and its controls play the same held-out games."""
    named = routers and ",".join(routers).replace(",", " ").lower().split()
    collect(agents.with_games(engine.contents_of(file), games, named), file)
    results(file)


def evolve(
    file: AuditFile,
    writer: Annotated[
        str | None,
        typer.Option(
            help="The model that rewrites the skills, such as ollama:phi4. Default: the model "
            "that plays."
        ),
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="The server address of the model that rewrites.")
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(help="The number of rounds of rewriting. Default: 3.")
    ] = None,
    games: Annotated[
        int | None, typer.Option(help="The number of games that test each rewrite. Default: 30.")
    ] = None,
    save: Annotated[
        str | None, typer.Option(help="Save the resulting skills under this name.")
    ] = None,
) -> None:
    """Rewrite weak text skills, and keep a rewrite only if it does better in development games."""
    if save:
        agents.check_free(save)
    stored, model = engine.contents_of(file), model_named(writer, url)
    collect(agents.with_evolution(stored, model, rounds=rounds, games=games), file)
    results(file)
    if save:
        say(f"Saved the skills as {agents.save_evolved(engine.contents_of(file), save)}.")
