"""`dpscope sweep`."""

from typing import Any

import click

from sampler.cli.batch import batch_options, progress, report_failures, show
from sampler.cli.inputs import take_input_options
from sampler.cli.options import check_output, reserve_output
from sampler.errors import InputError
from sampler.settings import Settings


@click.command()
@click.option(
    "--vary",
    required=True,
    multiple=True,
    metavar="SETTING=A,B,...",
    help="A setting and its values. Repeat it to fit every combination.",
)
@batch_options
def sweep(
    files: tuple[str, ...],
    vary: tuple[str, ...],
    output: str,
    force: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Fit a grid of settings, to see which clusters depend on the prior."""
    from sampler.formats.reading import read
    from sampler.formats.write.folder import write_files
    from sampler.formats.write.tsv import to_tsv
    from sampler.runtime.jobs import Failure, executor_at
    from sampler.tuning.grid import FILE_NAMES, Sweep
    from sampler.tuning.values import describe

    reading = take_input_options(options)
    settings, grid = Settings().replace(**options), _grid(vary)
    data = read(*files, **reading)
    reserve_output()
    check_output(FILE_NAMES)
    with executor_at(scheduler) as executor:
        swept = Sweep(data, grid, settings, executor)
        sizes = *data.shape, len(swept.combinations)
        click.echo("Items: {:,}. Samples: {:,}. Combinations: {:,}.".format(*sizes), err=True)
        list(progress(swept.jobs))
    tables = swept.tables()
    write_files(output, {name: to_tsv(table) for name, table in tables.items()}, force)

    combinations, sensitive = tables.values()
    show(combinations.round({"ari": 3}))
    if not isinstance(swept.baseline, Failure):
        click.echo(f"{len(sensitive):,} of {len(data.ids):,} items change cluster somewhere in the grid.")
    click.echo(f"Results are in {output}")
    names = "the unvaried settings", *map(describe, swept.combinations)
    answers = zip(names, (swept.baseline, *swept.outcomes), strict=True)
    report_failures({name: answer.reason for name, answer in answers if isinstance(answer, Failure)})


def _grid(vary: tuple[str, ...]) -> dict[str, list[Any]]:
    from sampler.tuning.values import parse_values

    grid = {}
    for text in vary:
        name, equals, values = text.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise InputError(f"--vary takes a setting and its values, as in kappa0=0.01,0.1,1, not {text!r}.")
        if name in grid:
            raise InputError(f"{name} is varied twice. Give all its values to one --vary.")
        grid[name] = parse_values(name, values)
    return grid
