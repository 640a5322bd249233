"""What the commands that run many fits share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from sampler.cli.inputs import input_options
from sampler.cli.options import Command, output_options, settings_options

if TYPE_CHECKING:
    import pandas as pd


def batch_options(command: Command) -> Command:
    """Add the options for files, output and settings that `fit` has, and `--scheduler`."""
    files = click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="FILE...")
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler, not on threads."
    )
    return files(output_options(scheduler(input_options(settings_options(command)))))


def show(table: pd.DataFrame) -> None:
    click.echo(table.astype(object).fillna("").to_string(index=False))


def progress[T](fits: Iterable[T]) -> Iterable[T]:
    """Iterate over the fits, with a progress bar if this is a terminal."""
    from tqdm import tqdm

    return tqdm(fits, unit="fit", disable=None, leave=False)


def report_failures(reasons: dict[str, str]) -> None:
    """Name each failed fit and exit with an error. Call it once the others are written."""
    if reasons:
        lines = [f"{name}: {reason}" for name, reason in reasons.items()]
        count = "1 fit" if len(lines) == 1 else f"{len(lines)} fits"
        raise click.ClickException("\n  ".join([f"{count} failed.", *lines]))
