"""The options that say how to read the files."""

from typing import Any

import click

from dashboard.commands.options import Command, flag

COMPANIONS = {
    "depth": "Total reads, where FILE holds variant reads.",
    "variances": "Variances, where FILE holds values.",
    "std_errors": "Standard errors, where FILE holds values.",
}


def input_options(command: Command) -> Command:
    for name, text in reversed(COMPANIONS.items()):
        command = click.option(flag(name), type=click.Path(), metavar="FILE", help=text)(command)
    return command


def take_input_options(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options of `input_options`, and return those given as keywords of `sampler.read`."""
    taken = {name: options.pop(name) for name in COMPANIONS}
    return {name: value for name, value in taken.items() if value is not None}
