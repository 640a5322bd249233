"""`dpscope place`."""

from typing import Any

import click

from sampler.cli.inputs import input_options, take_input_options
from sampler.cli.options import check_output, output_options, reserve_output
from sampler.errors import InputError


@click.command()
@click.argument("run", type=click.Path())
@click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="FILE...")
@input_options
@output_options
def place(run: str, files: tuple[str, ...], output: str, force: bool, **options: Any) -> None:
    """Place new items in the clusters of a saved run, which does not change."""
    from sampler.formats import reading, saved
    from sampler.formats.write import folder, placements
    from sampler.result import Result

    if not saved.is_saved(run):
        raise InputError(f"{run} is not a saved run. Give the {saved.SUFFIX} file first, then the new items.")
    result = Result(saved.from_file(run))
    data = reading.read(*files, **take_input_options(options))
    reserve_output()
    check_output([placements.FILE_NAME])
    click.echo("\n".join([*reading.describe(data), *placements.cautions(result, data)]), err=True)

    table = result.predict(data)
    folder.write_files(output, {placements.FILE_NAME: placements.text(table)}, force)
    click.echo(f"{placements.sentence(table)}\nResults are in {output}")
