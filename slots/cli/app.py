"""The table of commands."""

import pkgutil
from collections.abc import Sequence
from typing import Annotated

import typer

# Each is imported only to be run or listed, so that no command waits for another's libraries.
COMMANDS = {
    "train": "slots.cli.train:train",
    "extract": "slots.cli.extract:extract",
    "evaluate": "slots.cli.evaluate:evaluate",
    "explain": "slots.cli.explain:explain",
    "check": "slots.cli.check:check",
    "review": "slots.cli.review:review",
    "ask": "slots.cli.ask:ask",
    "tuples": "slots.cli.tuples:tuples",
    "discover": "slots.cli.discover:discover",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"rapier {version('rapier-ie')}")
        raise typer.Exit


def _rapier(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn readable extraction rules from a few filled templates, and fill in the rest."""


def build_app(arguments: Sequence[str]) -> typer.Typer:
    """Return the application, with the command that `arguments` name or else with all."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_rapier)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(pkgutil.resolve_name(COMMANDS[name]))
    return app
